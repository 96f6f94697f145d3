import { randomUUID } from "node:crypto";
import { startRun, startWorker } from "adversarial-kit/temporal";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { tempDir } from "../../helpers/repo.js";
import { makeProject } from "./project.js";
import { startServer } from "./server.js";

export const until = (condition) => vi.waitUntil(condition, { timeout: 200_000, interval: 25 });

/** A server for this test file. Each call of the function that it gives makes a task queue and a project for one test. */
export function useServer(dynamicConfig?) {
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    server = await startServer(dynamicConfig);
  });
  afterAll(() => server?.stop());

  return function cluster({ cwd, remote } = makeProject()) {
    const { address } = server;
    const taskQueue = randomUUID();
    return {
      ...{ server, address, taskQueue, cwd, remote },
      /** A worker in this process, with a clone of its own. */
      async worker(options) {
        const stateDir = tempDir();
        const worker = await startWorker({ address, remote, taskQueues: [taskQueue], stateDir, ...options });
        onTestFinished(() => worker.stop());
        return { ...worker, stateDir };
      },
      start: (pipeline, input?, options?) => startRun(pipeline, input, { address, cwd, taskQueue, ...options }),
      /** As another machine would: with an empty state folder. */
      attach: (runId, options?) => startRun(runId, { address, cwd, stateDir: tempDir(), ...options }),
    };
  };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const SCRIPT = fileURLToPath(new URL("worker-process.ts", import.meta.url));
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** Starts a worker process. Its agents find its name in `WORKER_NAME`. */
export async function spawnWorker(name, options) {
  const child = spawn(process.execPath, ["--import", "tsx", SCRIPT, JSON.stringify(options)], {
    cwd: ROOT,
    env: { ...process.env, WORKER_NAME: name },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const isReady = await Promise.race([once(child.stdout, "data").then(() => true), exited.then(() => false)]);
  if (!isReady) throw new Error(`The worker ${name} exited before it was ready.`);
  return {
    pid: child.pid,
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    kill: () => (child.kill("SIGKILL") ? exited : undefined),
    /** Gives its exit code. */
    async stop() {
      child.kill("SIGCONT");
      child.stdin.end();
      return (await exited)[0];
    },
  };
}

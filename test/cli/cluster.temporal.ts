// It needs a Temporal server, so it runs with `npm run test:temporal`.
import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, tempDir } from "../helpers/repo.js";
import { startServer } from "../temporal/support/server.js";
import { cli, loop, start, suggested, worker } from "./support.js";

const until = (check) => vi.waitFor(check, { timeout: 120_000 });

test("a run on a worker is cancelled, resumed from another machine and landed on the remote", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  const dev = worker('[ -e "$0.tried" ] || { echo > "$0.tried"; exec sleep 600; }; echo hello > hello.txt; echo Done.');
  const { cwd, args } = loop({ dev });
  const remote = tempDir();
  git(cwd, "clone", "--bare", ".", remote);
  git(cwd, "remote", "add", "origin", remote);
  const reach = ["--temporal-address", server.address];
  const queue = ["--task-queue", "builds"];

  const serving = start(cwd, ["worker", ...reach, ...queue, "--remote", remote, ...args.slice(4), "--json"]);
  onTestFinished(serving.stop);
  await until(() => expect(serving.err).toContain("Serving code-loop"));
  const run = start(cwd, [...args.slice(0, 4), "--temporal", ...reach, ...queue, "--run-id", "far", "--confirm"]);
  await until(() => expect(existsSync(`${dev}.tried`), run.err).toBe(true));

  expect((await cli(cwd, ["cancel", "far", ...reach, "--json"])).json).toMatchObject({
    cancelled: true,
    status: "paused",
  });
  const stopped = await run.ended;
  expect(stopped.code).toBe(130);
  const asked = await cli(tempDir(), suggested(stopped.out)[0]);
  expect(asked.code, asked.err).toBe(75);
  const landed = await cli(cwd, [...suggested(asked.out)[0], "--state-dir", tempDir(), "--json"]);
  expect(landed.json).toMatchObject({ landed: true, commit: git(remote, "rev-parse", "main") });

  serving.stop();
  expect(await serving.ended).toMatchObject({ code: 0, json: { stopped: true } });
});

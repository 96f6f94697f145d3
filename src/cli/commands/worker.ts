import type { Logger } from "../../base/logger.js";
import { oneLine } from "../../base/text.js";
import { GitWorkspace, runGit } from "../../git/index.js";
import { startWorker } from "../../temporal/index.js";
import type { Values } from "../flags/flag.js";
import type { ConnectionFlags, StateFlags, WORKDIR, WORKER, WorkerFlags } from "../flags/tables.js";
import { type Outcome, usageError } from "../outcome.js";
import { kindOf, pathOf, stateOf, workdirOf } from "../paths.js";
import { stamped } from "../progress/plain.js";
import { connectionOf } from "../run/cluster.js";
import { BUNDLED, loadSkill } from "../run/load-skill.js";
import { findConfig, pairOf, withRoleFlags } from "../run/providers.js";
import { personaDirOf } from "../run/settings.js";
import type { Io } from "../terminal/io.js";
import { print, type Tone, toned } from "../terminal/print.js";

type Flags = StateFlags & WorkerFlags & ConnectionFlags & Values<typeof WORKER & typeof WORKDIR>;

function loggerOf(io: Io): Logger {
  const say =
    (tone: Tone) =>
    (fields: object, message = "") => {
      const facts = Object.entries(fields).flatMap(([key, value]) =>
        value instanceof Error || /^(string|number|boolean)$/.test(typeof value) ? `${key}=${value}` : [],
      );
      print(
        io,
        "stderr",
        stamped(new Date().toISOString(), [toned(tone, oneLine([message, ...facts].join(" "), 600))]),
      );
    };
  return { debug() {}, info: say("dim"), warn: say("warn"), error: say("bad") };
}

/** With no clone of its own yet, a remote's name can only be that of the repository in which the worker starts. */
async function remoteOf(io: Io, { remote = "origin", clone }: Flags, cwd: string): Promise<string> {
  if (remote.includes(":") || (clone && kindOf(pathOf(io, clone)) && /^\w[\w.-]*$/.test(remote))) return remote;
  const url = await GitWorkspace.open(cwd)
    .then(async ({ root }) => (await runGit(root, ["remote", "get-url", "--", remote])).stdout.toString().trim())
    .catch(() => undefined);
  if (url) return url;
  if (kindOf(pathOf(io, remote))) return pathOf(io, remote);
  throw usageError(
    `"${remote}" is neither a git remote of ${cwd} nor a path. Give the shared remote's URL with --remote.`,
  );
}

export default async function worker(io: Io, flags: Flags, names: string[]): Promise<Outcome> {
  const cwd = workdirOf(io, flags);
  const pipelines = new Map(Object.entries(BUNDLED));
  for (const name of names) {
    const { pipeline } = await loadSkill(io, name);
    pipelines.set(pipeline.name, pipeline);
  }
  const config = await findConfig(io, flags, cwd);
  const running = await startWorker({
    ...connectionOf(io, flags),
    ...stateOf(io, flags),
    routes: Object.fromEntries(flags.route?.map((pair) => pairOf("--route", pair, "review=reviewers")) ?? []),
    remote: await remoteOf(io, flags, cwd),
    clone: flags.clone && pathOf(io, flags.clone),
    pipelines: [...pipelines.values()],
    providers: withRoleFlags(io, flags, config),
    taskQueues: flags.taskQueue,
    concurrency: flags.concurrency,
    personaDir: personaDirOf(io, { personas: flags.personas ?? config?.defaults.personas }),
    logger: loggerOf(io),
    signal: io.signal,
  });
  print(io, "stderr", [toned("strong", `Serving ${[...pipelines.keys()].join(", ")}. Press Ctrl-C to stop.`)]);
  await running.stopped;
  return { json: { stopped: true }, lines: ["The worker has stopped. Its calls move to other workers."] };
}

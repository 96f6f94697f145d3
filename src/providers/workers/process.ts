import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Runner } from "../../runner/index.js";
import type { Adapter } from "../adapter.js";
import type { Provider } from "../provider.js";
import type { Job, Outcome } from "./job.js";
import { planLaunch } from "./launch.js";
import { readOutput } from "./read-output.js";

/** A line that an adapter cannot read is just not the line it looks for. */
function tolerant<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function runIn(scratchDir: string, provider: Provider, adapter: Adapter | undefined, job: Job): Promise<Outcome> {
  const { command, input, env, files = {} } = planLaunch(provider, adapter, job, { scratchDir, resolve: true });
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { mode: 0o600 });
  }
  let sawLastLine = false;
  const isLastLine = (line: string): boolean => {
    const isLast = tolerant(() => adapter?.isLastLine?.(line)) === true;
    sawLastLine ||= isLast;
    return isLast;
  };
  const onLine = (line: string, stream: string): void => {
    // Masked first, because cutting a line short can leave half of a secret, which no longer matches.
    if (adapter && stream !== "stdout") return;
    const activity = adapter ? tolerant(() => adapter.activity?.(job.redact(line))) : stream === "stderr" && line;
    if (activity) job.onActivity(activity);
  };
  const { cwd, timeoutMs, signal } = job;
  const result = await (job.runner ?? new Runner()).run(command, {
    input,
    cwd,
    env,
    timeoutMs,
    signal,
    onLine,
    ...(provider.allowEnv && { inheritEnv: false }),
    ...(provider.idleTimeoutMs && { idleTimeoutMs: provider.idleTimeoutMs }),
    ...(adapter?.isLastLine && { isLastLine }),
  });
  const redacted = { ...result, stdout: job.redact(result.stdout), stderr: job.redact(result.stderr) };
  return readOutput(redacted, adapter, { timeoutMs, sawLastLine });
}

export async function runProcess(provider: Provider, adapter: Adapter | undefined, job: Job): Promise<Outcome> {
  if (!adapter) return runIn("", provider, adapter, job);
  const scratchDir = await mkdtemp(join(tmpdir(), "adversarial-worker-"));
  try {
    return await runIn(scratchDir, provider, adapter, job);
  } finally {
    // A paid reply is worth more than a tidy temp folder.
    await rm(scratchDir, { recursive: true, force: true }).catch(() => {});
  }
}

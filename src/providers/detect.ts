import { tmpdir } from "node:os";
import { abortedError } from "../base/errors.js";
import { findProgram, Runner } from "../runner/index.js";
import type { Adapter } from "./adapter.js";

/** Some CLIs unpack themselves at their first start. */
const VERSION_TIMEOUT_MS = 20_000;

/** An agent CLI that is installed. */
export interface DetectedCli {
  /** What `cli:` says in a config. */
  cli: string;
  program: string;
  /** `null` if the program did not tell it. */
  version: string | null;
}

/** What `ProviderRegistry.detect` takes. */
export interface DetectOptions {
  /** Adapters of your own, beside the built-in ones. */
  adapters?: readonly Adapter[];
  /** Variables on top of the process's own, such as another `PATH`. */
  env?: Record<string, string>;
  /** How long each program may take to print its version. Default 20 seconds. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

async function versionOf(program: string, options: DetectOptions): Promise<string | null> {
  const { env, signal, timeoutMs = VERSION_TIMEOUT_MS } = options;
  try {
    // Away from the project, so that no CLI loads its hooks or settings.
    const result = await new Runner().run([program, "--version"], { input: "", cwd: tmpdir(), env, timeoutMs, signal });
    if (result.exitCode !== 0) return null;
    return /\d+\.\d+(\.\d+)?(-[\w.]*\w)?/.exec(`${result.stdout}\n${result.stderr}`.slice(0, 2000))?.[0] ?? null;
  } catch {
    return null;
  }
}

export async function detectClis(adapters: readonly Adapter[], options: DetectOptions): Promise<DetectedCli[]> {
  const installed = adapters.flatMap(({ name, program }) => {
    const found = findProgram(program, { env: { ...process.env, ...options.env } });
    return found === undefined ? [] : [{ cli: name, program: found }];
  });
  const detected = await Promise.all(
    installed.map(async (cli) => ({ ...cli, version: await versionOf(cli.program, options) })),
  );
  if (options.signal?.aborted) throw abortedError(options.signal);
  return detected;
}

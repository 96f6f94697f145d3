import type { ChildProcess } from "node:child_process";
import { closeSync } from "node:fs";
import type { execa as Execa } from "execa";
import { cleanEnvironment } from "./environment.js";
import { MARKS, marksWith } from "./marks.js";
import type { Output } from "./output.js";
import type { Command, Settings } from "./settings.js";
import { startError } from "./start-error.js";
import { openInputFile } from "./stream-files.js";

/** The first process of a tree. */
export interface Worker {
  pid: number;
  spawnedAt: number;
  exit: { code: number | null; signal: string | null } | undefined;
  /** Waits that long, or until the process exits. */
  pause(ms: number): Promise<void>;
  /** Lets go of a process that may never end, so that it does not keep this one alive. */
  release(): void;
}

let execa: typeof Execa | undefined;

function environmentOf({ inheritEnv, cwd, env }: Settings, mark: string): Record<string, string | undefined> {
  return { ...(inheritEnv ? cleanEnvironment() : {}), PWD: cwd, ...env, [MARKS]: marksWith(env[MARKS], mark) };
}

function follow(child: Pick<ChildProcess, "once" | "unref">, pid: number, spawnedAt: number): Worker {
  let wake = (): void => {};
  const worker: Worker = {
    pid,
    spawnedAt,
    exit: undefined,
    pause: (ms) =>
      new Promise((resolve) => {
        const timer = setTimeout(resolve, ms);
        wake = () => {
          clearTimeout(timer);
          resolve();
        };
      }),
    release: () => child.unref(),
  };
  child.once("exit", (code, signal) => {
    worker.exit = { code, signal };
    wake();
  });
  return worker;
}

export async function startWorker(command: Command, settings: Settings, mark: string, output: Output): Promise<Worker> {
  execa ??= (await import("execa")).execa;
  const [program, ...args] = command;
  const { cwd, input } = settings;
  const env = environmentOf(settings, mark);
  const stdin = input === undefined ? undefined : openInputFile(input);
  const spawnedAt = performance.now();
  try {
    const child = execa(program, args, {
      cwd,
      env,
      extendEnv: false,
      // A session of its own: no controlling terminal to prompt on, and a first way to find its descendants.
      detached: true,
      cleanup: false,
      reject: false,
      buffer: false,
      // execa passes any descriptor on, but its types list only the first few.
      stdio: [(stdin as 0 | undefined) ?? "ignore", output.stdout.fd as 3, output.stderr.fd as 3],
    });
    if (child.pid === undefined) throw startError((await child).cause, program, cwd, env.PATH);
    return follow(child, child.pid, spawnedAt);
  } finally {
    if (stdin !== undefined) closeSync(stdin);
  }
}

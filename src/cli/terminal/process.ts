import { basename, delimiter, dirname } from "node:path";
import { AdversarialError } from "../../base/errors.js";
import { asksFor } from "../flags/flag.js";
import type { Io, Sink } from "./io.js";

/** One Ctrl-C arrives twice under npm and npx, which pass on what the terminal has sent to the whole group. */
const ECHO_MS = 500;

/** The words that would start this program again from the user's shell. */
export function programWords(script: string, env: Io["env"], execArgv: readonly string[]): string[] {
  if (basename(script) !== "adversarial-kit") return ["node", ...execArgv, script];
  // From its own cache, npx would not find the package again by name.
  if (env.npm_command === "exec") return script.includes("/_npx/") ? [script] : ["npx", "adversarial-kit"];
  const isOnPath = env.PATH?.split(delimiter).includes(dirname(script)) && !env.npm_command;
  return [isOnPath ? "adversarial-kit" : script];
}

function sinkOf(stream: NodeJS.WriteStream): Sink & { drained(): Promise<unknown> } {
  const write = stream.write.bind(stream);
  let isClosed = false;
  // A reader that went away (`| head`, a closed terminal) must not end hours of work.
  stream.on("error", () => {
    isClosed = true;
  });
  return {
    write: (text) => isClosed || write(text),
    drained: () => new Promise((resolve) => (isClosed ? resolve(null) : write("", resolve))),
    isTTY: stream.isTTY,
    get isClosed() {
      return isClosed;
    },
    get columns() {
      return stream.columns;
    },
    get rows() {
      return stream.rows;
    },
  };
}

function listenForSignals(stop: AbortController, fatal: AbortController): void {
  let firstAt: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      firstAt ??= performance.now();
      stop.abort();
      if (name !== "SIGHUP" && performance.now() - firstAt > ECHO_MS)
        fatal.abort(new AdversarialError("aborted", "Quit without waiting. Workers end with this process."));
    });
  }
}

/** Connects the command line to this process: its streams, its signals and its end. */
export function attachToProcess(argv: readonly string[]): { io: Io; exit(code: number): Promise<void> } {
  // Should a user's module wait for nothing until Node gives up, that must not read as an approval.
  process.exitCode = 1;
  const [stdout, stderr] = [sinkOf(process.stdout), sinkOf(process.stderr)];
  // What a user's skill prints would break the JSON.
  if (asksFor(argv, "--json") || asksFor(argv, "--events"))
    process.stdout.write = process.stderr.write.bind(process.stderr);
  const [stop, fatal] = [new AbortController(), new AbortController()];
  listenForSignals(stop, fatal);
  process.on("uncaughtException", (error) => fatal.abort(error));
  const io: Io = {
    get stdin() {
      return process.stdin;
    },
    stdout,
    stderr,
    env: process.env,
    cwd: process.cwd(),
    program: programWords(process.argv[1] ?? "adversarial-kit", process.env, process.execArgv),
    signal: stop.signal,
    fatal: fatal.signal,
  };
  const exit = async (code: number) => {
    await Promise.all([stdout.drained(), stderr.drained()]);
    // Not left to the event loop, which a user's skill may keep busy.
    process.exit(code);
  };
  return { io, exit };
}

import type { Readable } from "node:stream";

/** Somewhere to print. */
export interface Sink {
  write(text: string): unknown;
  /** Its reader has gone. */
  readonly isClosed?: boolean;
  readonly isTTY?: boolean;
  readonly columns?: number;
  readonly rows?: number;
}

/** All that a command takes from its process. */
export interface Io {
  readonly stdin: Readable & { isTTY?: boolean };
  stdout: Sink;
  stderr: Sink;
  /** Decides on colour and live progress. Workers get the process's own environment. */
  env: Record<string, string | undefined>;
  cwd: string;
  /** The words that start this program, for the commands that it suggests. */
  program: readonly string[];
  /** Asks the command to stop in good order. */
  signal: AbortSignal;
  /** Ends the command at once. Its reason is the error to report. */
  fatal: AbortSignal;
}

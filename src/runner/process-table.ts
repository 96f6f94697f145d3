import { existsSync } from "node:fs";

/** One live process. */
export interface ProcessRow {
  pid: number;
  parent: number;
  /** Its session, or its process group where the system does not tell the session. */
  group: number;
  /** Its start time, in the table's own notation. */
  started: string;
  /** Its CPU time, in the table's own notation. Only a change has a meaning. */
  cpu: string;
  runnable: boolean;
  /** Whether it carries the mark, or writes to a capture file. */
  marked: boolean;
}

/** What sets a worker's tree apart. All but the mark is unknown for a dead orchestrator's worker. */
export interface TreeClues {
  mark: string;
  worker?: { pid: number; spawnedAt: number; outputFds: number[] };
}

export type TableKind = "proc" | "ps";

let systemKind: TableKind | undefined;

export function systemTable(): TableKind {
  systemKind ??= existsSync("/proc/self/stat") ? "proc" : "ps";
  return systemKind;
}

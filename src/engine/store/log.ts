import { appendFileSync } from "node:fs";
import type { Logger } from "../../base/logger.js";
import type { RunEvent } from "../events.js";

export interface RunLog {
  write(event: RunEvent): void;
  flush(): void;
}

function levelOf(event: RunEvent): keyof Logger {
  if (event.type === "activity") return "debug";
  if (event.type === "call-failed" || (event.type === "run-ended" && event.result.status === "failed")) return "error";
  if (event.type === "attempt-finished") return event.failure ? "warn" : "info";
  return ["warning", "reader-wrote", "work-rescued", "outside-changed"].includes(event.type) ? "warn" : "info";
}

/** An event without its bulk, which the journal has. */
function fieldsOf(event: RunEvent): object {
  switch (event.type) {
    case "run-started":
      return { runId: event.runId, pipeline: event.pipeline, cwd: event.cwd };
    case "run-resumed":
      return { runId: event.runId };
    case "run-ended":
      return { runId: event.runId, status: event.result.status, reason: event.result.reason };
    case "call-finished":
      return {
        runId: event.runId,
        call: event.call,
        kind: event.kind,
        durationMs: event.durationMs,
        commit: event.head?.commit,
      };
    case "gate-finished": {
      const { name, passed, summary } = event.result;
      return { runId: event.runId, call: event.call, gate: name, passed, summary };
    }
    default: {
      const { type, at, ...fields } = event;
      return fields;
    }
  }
}

/** Writes events to the run's pino log and to the user's logger. The file is written on `flush`. */
export async function openLog(path: string, users: Logger | undefined): Promise<RunLog> {
  const { pino } = await import("pino");
  let lines: string[] = [];
  const own: Logger = pino({ level: "debug", base: null }, { write: (line) => void lines.push(line) });
  return {
    write(event) {
      const [level, fields] = [levelOf(event), fieldsOf(event)];
      own[level](fields, event.type);
      users?.[level](fields, event.type);
    },
    flush() {
      const text = lines.join("");
      lines = [];
      if (text) appendFileSync(path, text, { mode: 0o600 });
    },
  };
}

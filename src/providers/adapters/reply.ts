import { oneLine } from "../../base/text.js";
import type { AdapterOutput, AdapterReply } from "../adapter.js";
import { classifyFailure } from "./classify.js";
import { stringAt } from "./events.js";

/** The text of a turn that ended well. */
export function answer(text: string | undefined): AdapterReply {
  return text?.trim() ? { text } : transient("The worker's answer was empty.");
}

export function failed(message: string | undefined, status?: number): AdapterReply {
  return { failure: classifyFailure(message || "The worker reported a failure and gave no reason.", { status }) };
}

export function transient(message: string): AdapterReply {
  return { failure: { kind: "transient", message } };
}

/** Output with no end of turn. A CLI that refused to start says why on stderr; any other was cut short. */
export function unfinished({ stdout, stderr, exitCode }: AdapterOutput): AdapterReply {
  const cutShort = transient("The worker's output ended before its turn did.");
  if (exitCode === 0 || exitCode === null) return cutShort;
  const failure = classifyFailure(stderr.trim() || `The worker exited with code ${exitCode} and no answer.`);
  const started = /^\{.*\n\{/m.test(stdout);
  return failure.kind === "other" && started
    ? transient(`The worker's output ended before its turn did. ${failure.message}`)
    : { failure };
}

/** `Read src/a.ts`, for progress. */
export function toolActivity(tool: string | undefined, input: unknown): string | undefined {
  const keys = ["command", "file_path", "filePath", "path", "pattern"];
  const subject = keys.map((key) => stringAt(input, key)).find(Boolean);
  return tool && oneLine(`${tool} ${subject ?? ""}`, 80);
}

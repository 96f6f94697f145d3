// Claude Code's stream-json, which Qwen Code prints too.
import type { AdapterOutput, AdapterReply } from "../adapter.js";
import { at, type CliEvent, eventOf, listAt, numberAt, stringAt } from "./events.js";
import { answer, failed, toolActivity, transient, unfinished } from "./reply.js";

export function isResultLine(line: string): boolean {
  return eventOf(line)?.type === "result";
}

export function replyOfResult(result: CliEvent | undefined, output: AdapterOutput): AdapterReply {
  if (!result) return unfinished(output);
  // An API failure has the subtype "success" too, with the error where the answer would be.
  if (result.is_error === false && result.subtype === "success") {
    if (result.stop_reason === "max_tokens") return transient("The answer was cut at the model's output limit.");
    return answer(stringAt(result, "result"));
  }
  if (stringAt(result, "terminal_reason")?.startsWith("aborted")) return transient("The worker was interrupted.");
  const message = stringAt(result, "result") || stringAt(result, "error.message") || listAt(result, "errors").join(" ");
  return failed(message || stringAt(result, "subtype"), numberAt(result, "api_error_status"));
}

export function toolUseActivity(line: string): string | undefined {
  const block = listAt(eventOf(line), "message.content").find((item) => stringAt(item, "type") === "tool_use");
  return toolActivity(stringAt(block, "name"), at(block, "input"));
}

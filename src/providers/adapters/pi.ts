import { join } from "node:path";
import type { Adapter, AdapterReply } from "../adapter.js";
import { at, eventOf, listAt, readEvents, stringAt, total } from "./events.js";
import { asText, option } from "./invocation.js";
import { answer, failed, toolActivity, transient, unfinished } from "./reply.js";

const READ = ["--tools", "read,grep,find,ls", "--no-extensions", "--no-approve"];

/** pi exits 0 on every API failure: only the last message's stop reason tells. */
function replyOf(message: unknown): AdapterReply {
  const reason = stringAt(message, "stopReason");
  if (reason === "error") return failed(stringAt(message, "errorMessage"));
  if (reason !== "stop") return transient(`The answer was cut short (stop reason: ${reason ?? "none"}).`);
  const blocks = listAt(message, "content").filter((block) => at(block, "type") === "text");
  return answer(blocks.map((block) => stringAt(block, "text") ?? "").join("\n"));
}

export const pi: Adapter = {
  name: "pi",
  program: "pi",

  invoke({ prompt, persona, writes, model, effort, args, scratchDir }) {
    const personaFile = join(scratchDir, "persona.md");
    return {
      args: [
        ...["-p", "--mode", "json"],
        ...(writes ? [] : READ),
        ...option("--model", model),
        ...option("--thinking", effort),
        ...option("--append-system-prompt", persona && personaFile),
        ...args,
      ],
      input: asText(prompt),
      files: persona ? { [personaFile]: persona } : {},
    };
  },

  parse(output) {
    const { events, whole } = readEvents(output);
    const messages = events
      .filter((event) => event.type === "message_end" && at(event, "message.role") === "assistant")
      .map((event) => event.message);
    const counted = whole ? messages : [];
    const usage = {
      inputTokens: total(counted, "usage.input", "usage.cacheRead", "usage.cacheWrite"),
      outputTokens: total(counted, "usage.output"),
      // It reports 0 for a model whose price it does not know.
      costUsd: total(counted, "usage.cost.total") || null,
    };
    const settled = events.some((event) => event.type === "agent_settled" && event.aborted !== true);
    return { ...(settled ? replyOf(messages.at(-1)) : unfinished(output)), usage };
  },

  isLastLine: (line) => eventOf(line)?.type === "agent_settled",

  activity(line) {
    const event = eventOf(line);
    return event?.type === "tool_execution_start" ? toolActivity(stringAt(event, "toolName"), event.args) : undefined;
  },
};

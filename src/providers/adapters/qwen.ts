import type { Adapter } from "../adapter.js";
import { isResultLine, replyOfResult, toolUseActivity } from "./claude-events.js";
import { readEvents, total } from "./events.js";
import { option, promptWithPersona } from "./invocation.js";

export const qwen: Adapter = {
  name: "qwen",
  program: "qwen",
  family: "alibaba",

  invoke(request) {
    const { writes, model, args } = request;
    return {
      args: ["-o", "stream-json", "--approval-mode", writes ? "yolo" : "default", ...option("-m", model), ...args],
      input: promptWithPersona(request),
    };
  },

  parse(output) {
    const result = readEvents(output).events.findLast((event) => event.type === "result");
    const usage = {
      inputTokens: total([result], "usage.input_tokens"),
      outputTokens: total([result], "usage.output_tokens"),
    };
    return { ...replyOfResult(result, output), usage };
  },

  isLastLine: isResultLine,
  activity: toolUseActivity,
};

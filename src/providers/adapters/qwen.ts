import type { Adapter } from "../adapter.js";
import { isResultLine, replyOfResult, toolUseActivity } from "./claude-events.js";
import { readEvents, total } from "./events.js";
import { fitsInArgument, option, promptWithPersona, withAtSignNote } from "./invocation.js";

const WRITE = ["--approval-mode", "yolo"];
// Without --safe-mode, the project's hooks run and can write.
const READ = ["--approval-mode", "default", "--safe-mode"];

export const qwen: Adapter = {
  name: "qwen",
  program: "qwen",
  family: "alibaba",

  invoke(request) {
    const { prompt, persona, writes, model, args } = request;
    const asArgument = fitsInArgument(persona);
    return {
      args: [
        "-o",
        "stream-json",
        ...(writes ? WRITE : READ),
        ...option("-m", model),
        ...(asArgument ? [`--append-system-prompt=${persona}`] : []),
        ...args,
      ],
      input: withAtSignNote(asArgument ? prompt : promptWithPersona(request)),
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

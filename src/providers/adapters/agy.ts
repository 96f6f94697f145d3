import type { Adapter } from "../adapter.js";
import { at, eventOf, readEvents, stringAt, total } from "./events.js";
import { option, promptWithPersona } from "./invocation.js";
import { answer, failed, transient, unfinished } from "./reply.js";

/** Antigravity CLI. Written from its changelog and third-party documentation; it has not been run. */
export const agy: Adapter = {
  name: "agy",
  program: "agy",
  family: "google",

  invoke(request) {
    const { writes, model, effort, args } = request;
    const message = { role: "user", content: promptWithPersona(request) };
    return {
      args: [
        // -p takes the prompt as its value, so stream-json is the only way to stdin.
        ...["--input-format", "stream-json", "--output-format", "stream-json"],
        // Older versions give up after five minutes. The call's own deadline is the one that counts.
        ...["--print-timeout", "24h"],
        ...(writes ? ["--dangerously-skip-permissions"] : ["--mode", "plan", "--sandbox"]),
        ...option("--model", model),
        ...option("--effort", effort),
        ...args,
      ],
      input: `${JSON.stringify({ event: "user", message })}\n`,
    };
  },

  parse(output) {
    const result = readEvents(output).events.findLast(({ event }) => event === "result")?.result;
    if (!result) return unfinished(output);
    const usage = {
      inputTokens: total([result], "usage.input_tokens"),
      outputTokens: total([result], "usage.output_tokens"),
    };
    if (at(result, "status") !== "SUCCESS") {
      return { ...failed(stringAt(result, "error") ?? stringAt(result, "error.message")), usage };
    }
    const early = stringAt(result, "finished_reason");
    return { ...(early ? transient(`The turn ended early: ${early}`) : answer(stringAt(result, "response"))), usage };
  },

  isLastLine: (line) => eventOf(line)?.event === "result",
};

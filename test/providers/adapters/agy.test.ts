// agy has not been run: these events are written from its documentation.
import { expect, test } from "vitest";
import { agy } from "../../../src/providers/adapters/agy.js";

const parse = (result) =>
  agy.parse({ stdout: `{"event":"init"}\n${JSON.stringify({ event: "result", result })}\n`, stderr: "", exitCode: 0 });

test("the prompt is one line of JSON on stdin", () => {
  const { input } = agy.invoke({ prompt: 'a\n"b"', persona: "Critic", args: [] });
  expect(input.split("\n")).toHaveLength(2);
  expect(JSON.parse(input)).toEqual({ event: "user", message: { role: "user", content: 'Critic\n\na\n"b"' } });
});

test("a successful result is the answer", () => {
  expect(parse({ status: "SUCCESS", response: "Done.", usage: { input_tokens: 7, output_tokens: 2 } })).toEqual({
    text: "Done.",
    usage: { inputTokens: 7, outputTokens: 2 },
  });
});

test.each([
  [{ status: "ERROR", response: "Half", error: "You have exhausted your quota" }, "quota"],
  [{ status: "SUCCESS", response: "Half", finished_reason: "print_timeout" }, "transient"],
  [{ status: "SUCCESS", response: "" }, "transient"],
  [undefined, "transient"],
])("%j is a failure", (result, kind) => {
  expect(parse(result).failure.kind).toBe(kind);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonExtractor } from "../../src/json/index.js";

const runs = { seed: 7, numRuns: 1000 };
const extractor = new JsonExtractor();

const SYNTAX = [
  ..."{}[]\"'`,:\\\n #>“”",
  "```",
  "```json",
  "<think>",
  "</think>",
  "//",
  "/*",
  "\x1B[0m",
  "a",
  "1",
  "null",
];
const tricky = fc.string({ unit: fc.constantFrom(...SYNTAX) });
const { value, container } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.jsonValue({ maxDepth: 0, stringUnit: "binary" }), tricky, tie("container")),
  container: fc.oneof(
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(fc.string(), tricky), tie("value"), { maxKeys: 4 }),
  ),
}));
const written = (values) =>
  fc.tuple(values, fc.constantFrom(0, 2, "\t")).map(([v, gap]) => JSON.stringify(v, null, gap));

const wrapping = fc.constantFrom(
  ["", ""],
  ["\uFEFF\r\n", "\r\n"],
  ["```json\n", "\n```"],
  ["Here you go:\n\n~~~\n", "\n~~~\nAnything else?"],
  ["Done: ```json ", "``` and that is all."],
  ["A lone { and a [ stand in f(opts = {}), see [1].\n", "\nP.S. /items/{id} works."],
  ['<think>Maybe {"a": [1]}, or "b"</think>\n', ""],
  ['> {"a": 1}\n\n', '\n```diff\n+{"b": 2}\n```'],
  ["<answer>", "</answer>"],
  ["\x1B[32m", "\x1B[0m"],
  ["The answer is ", "."],
);

test("any JSON value survives any wrapping", () => {
  fc.assert(
    fc.property(written(value), wrapping, (json, [before, after]) => {
      const repairs = before.startsWith("\x1B") ? ["removed terminal escape codes"] : [];
      expect(extractor.extract(before + json + after)).toEqual({ ok: true, value: JSON.parse(json), repairs });
    }),
    runs,
  );
});

test("an object or array that is cut anywhere is refused, also after a complete one", () => {
  const lead = fc.oneof(
    wrapping.map(([before]) => before),
    fc.constant('{"draft": true}\n'),
  );
  fc.assert(
    fc.property(written(container), lead, (json, before) => {
      const cuts = Array.from({ length: json.length - 1 }, (_, index) => before + json.slice(0, index + 1));
      expect(cuts.filter((text) => extractor.extract(text).ok)).toEqual([]);
    }),
    { ...runs, numRuns: runs.numRuns / 4 },
  );
});

test("a cut object or array is refused when its fence is closed after the cut", () => {
  fc.assert(
    fc.property(written(container), fc.nat(), (json, cut) => {
      const text = `\`\`\`json\n${json.slice(0, 1 + (cut % (json.length - 1)))}\n\`\`\`\nThat is all.`;
      expect(extractor.extract(text).ok).toBe(false);
    }),
    runs,
  );
});

test("any jumble of syntax gives a result and never throws", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...SYNTAX), maxLength: 60, size: "max" }), (text) => {
      expect(extractor.extract(text)).toHaveProperty("ok");
    }),
    runs,
  );
});

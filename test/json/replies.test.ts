import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { JsonExtractor } from "../../src/json/index.js";
import { Review } from "./review.js";

const cases = readFileSync(new URL("fixtures/replies.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const extractor = new JsonExtractor(Review);

describe("model-written, model-labelled replies", () => {
  test.each(cases.filter((one) => one.expect))("recovers $id", ({ text, expect: value }) => {
    expect(extractor.extract(text)).toEqual({ ok: true, value, repairs: expect.any(Array) });
  });

  test.each(cases.filter((one) => !one.expect))("refuses $id", ({ text, kind }) => {
    const reason = kind.startsWith("truncated") ? "truncated" : kind.startsWith("two") ? "ambiguous" : "none";
    expect(extractor.extract(text)).toMatchObject({ ok: false, reason });
  });

  test.each(cases.filter((one) => one.kind !== "double-encoded"))("is never wrong on $id with no schema", (one) => {
    const found = new JsonExtractor().extract(one.text);
    expect([one.expect, null]).toContainEqual(found.ok ? found.value : null);
  });
});

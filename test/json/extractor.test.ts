import { describe, expect, test } from "vitest";
import { z } from "zod";
import { JsonExtractor } from "../../src/json/index.js";
import { Review } from "./review.js";

const reviews = new JsonExtractor(Review);
const finding = { id: "F1", severity: "major", file: "a.ts", line: 1, summary: "It leaks" };
const rejection = { verdict: "REJECT", findings: [finding] };
const REJECTION = JSON.stringify(rejection);
const APPROVAL = '{"verdict":"APPROVE","findings":[]}';
const misuse = expect.objectContaining({ code: "invalid-argument" });

describe("a review", () => {
  const longer = JSON.stringify({ verdict: "APPROVE", findings: [finding, finding] });
  const decoys = [APPROVAL, longer].flatMap((json) => [
    `<think>${json}</think>`,
    `\`\`\`diff\n+${json}\n\`\`\``,
    `> ${json}`,
  ]);

  test.each(decoys)("is not the approval in %j, be it first, last or largest", (decoy) => {
    expect(reviews.extract(`${decoy}\n\n${REJECTION}`).value).toEqual(rejection);
    expect(reviews.extract(`${REJECTION}\n\n${decoy}`).value).toEqual(rejection);
    expect(reviews.extract(decoy).reason).toBe("none");
  });

  test("is refused beside a different one, and the message quotes both", () => {
    const { reason, message } = reviews.extract(`${APPROVAL}\n${REJECTION}`);
    expect(reason).toBe("ambiguous");
    expect(message).toMatch(/APPROVE.*REJECT.*one complete JSON value/);
  });

  test("is refused when it is cut right after a complete finding", () => {
    for (const dropped of [1, 2]) expect(reviews.extract(REJECTION.slice(0, -dropped)).reason).toBe("truncated");
  });

  test.each([
    `{"verdict":"APPROVE","findings":[${JSON.stringify(finding)}],"findings":[]}`,
    `{"verdict":"APPROVE","findings":[...]}`,
    `{"verdict":"APPROVE","findings":[ // ${JSON.stringify(finding)}\n]}`,
    `${APPROVAL}, ${JSON.stringify(finding)}]}`,
    REJECTION.replace("It leaks", 'Set "mode", "line": "2" here'),
  ])("never loses a finding or gains a key in %j", (text) => {
    expect(reviews.extract(text).reason).toBe("invalid");
  });

  test("that misses the schema is told which field is wrong", () => {
    expect(reviews.extract(REJECTION.replace("major", "huge")).message).toMatch(/findings\.0\.severity: .*"blocker"/);
  });

  test("that is malformed is told where, with no control characters", () => {
    const { message } = reviews.extract('{"verdict": "REJECT",\n"findings": nil\x07}');
    expect(message).toContain('near `{"verdict": "REJECT", "findings": nil}`: a value was expected');
  });

  test("is found among thousands of other objects, and so is its rival", () => {
    const crowd = Array.from({ length: 2000 }, (_, id) => `Row {"id": ${id}} is fine.`).join("\n");
    expect(reviews.extract(`So ${REJECTION} it is.\n${crowd}`).value).toEqual(rejection);
    expect(reviews.extract(`Or ${APPROVAL} then.\n${crowd}\n${REJECTION}`).reason).toBe("ambiguous");
  });
});

describe("repairs", () => {
  test("are each named once", () => {
    expect(new JsonExtractor().extract("{a: [1,], b: [2,] /* ok */}").repairs).toEqual([
      "quoted bare keys",
      "removed trailing commas",
      "removed comments",
    ]);
  });

  test("include decoding a string", () => {
    expect(reviews.extract(JSON.stringify(APPROVAL)).repairs).toEqual(["decoded JSON that was written as a string"]);
  });

  test.each(['{"__proto__": {"admin": true}}', "{__proto__: {admin: true}}"])("leave %s an own key", (text) => {
    const { value } = new JsonExtractor().extract(text);
    expect(Object.keys(value)).toEqual(["__proto__"]);
    expect(value.admin).toBeUndefined();
  });
});

describe("limits", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

  test("length", () => {
    const extractor = new JsonExtractor(undefined, { maxLength: 5 });
    expect(extractor.extract("[1,2]").ok).toBe(true);
    expect(extractor.extract("[1, 2]")).toMatchObject({
      reason: "too-large",
      message: expect.stringContaining("is 5"),
    });
  });

  test("nesting", () => {
    expect(new JsonExtractor().extract(nested(256)).ok).toBe(true);
    expect(new JsonExtractor().extract(nested(257)).reason).toBe("too-large");
    expect(new JsonExtractor().extract('{"a":'.repeat(100_000)).reason).toBe("too-large");
  });

  test("prose that would be read over and over", () => {
    expect(reviews.extract(`See ${"[/* ".repeat(5000)}*/ x y\n${APPROVAL}`).reason).toBe("too-large");
  });

  test("one very long string is within them", () => {
    const text = "word ".repeat(1_000_000);
    expect(new JsonExtractor().extract(JSON.stringify({ text })).value.text.length).toBe(text.length);
  });
});

describe("schemas", () => {
  const slow = z.object({ n: z.number() }).refine(async ({ n }) => n > 0, "must be positive");

  test("give their output", () => {
    const schema = z.object({ user_name: z.string() }).transform((input) => ({ name: input.user_name }));
    expect(new JsonExtractor(schema).extract('{"user_name": "a"}').value).toEqual({ name: "a" });
  });

  test("may be any Standard Schema", () => {
    const validate = (value) =>
      value.n % 2 === 0 ? { value } : { issues: [{ message: "odd", path: [{ key: "n" }] }] };
    const extractor = new JsonExtractor({ "~standard": { version: 1, vendor: "test", validate } });
    expect(extractor.extract('{"n": 2}').value).toEqual({ n: 2 });
    expect(extractor.extract('{"n": 3}').message).toContain("n: odd");
  });

  test("that are asynchronous need extractAsync", async () => {
    const extractor = new JsonExtractor(slow);
    expect(await extractor.extractAsync('So: {"n": 1}')).toEqual({ ok: true, value: { n: 1 }, repairs: [] });
    expect((await extractor.extractAsync('{"n": 0}')).message).toContain("must be positive");
    expect(() => extractor.extract('{"n": 1}')).toThrow(misuse);
  });

  test("that throw on a value refuse it", async () => {
    const extractor = new JsonExtractor(z.object({ url: z.string().transform((url) => new URL(url)) }));
    expect((await extractor.extractAsync('{"url": "no"}')).reason).toBe("invalid");
    expect(() => extractor.extract('{"url": "no"}')).toThrow(misuse);
  });
});

test("misuse throws", () => {
  expect(() => new JsonExtractor({ type: "object" })).toThrow(misuse);
  expect(() => new JsonExtractor(Review, { maxLength: Number.NaN })).toThrow(misuse);
  expect(() => reviews.extract(Buffer.from(APPROVAL))).toThrow(misuse);
});

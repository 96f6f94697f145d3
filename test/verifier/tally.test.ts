import { createHook } from "node:async_hooks";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Verifier } from "../../src/verifier/index.js";

const yes = (score = 1) => ({ score, passed: true, reasoning: "fine" });
const no = (score = 0) => ({ score, passed: false, reasoning: "wrong" });
const tally = (answers, options) =>
  Verifier.tally(
    answers.map((answer, index) => ({ id: `c${index}`, answer })),
    options,
  );

test("the score and the variance are weighted", async () => {
  const checks = [
    { id: "a", weight: 3, answer: yes(1) },
    { id: "b", answer: Promise.resolve(yes(0.2)) },
  ];
  expect(await Verifier.tally(checks)).toEqual({
    passed: true,
    score: 0.8,
    variance: 0.12,
    disagreement: true,
    confidence: 0.52,
    results: [
      { id: "a", weight: 3, answered: true, ...yes(1) },
      { id: "b", weight: 1, answered: true, ...yes(0.2) },
    ],
    issues: ["The checks disagree: the variance 0.12 is above 0.04."],
  });
});

test("a score at the threshold passes, and one below does not", async () => {
  expect((await tally([yes(0.7), yes(0.7), yes(0.7)])).passed).toBe(true);
  expect(await tally([yes(0.69)])).toMatchObject({ passed: false, issues: [expect.stringContaining("threshold")] });
});

test("a tie is no majority, and weight buys no votes", async () => {
  const checks = [
    { id: "a", weight: 100, answer: yes() },
    { id: "b", answer: no() },
  ];
  expect(await Verifier.tally(checks)).toMatchObject({
    passed: false,
    issues: ['Check "b" failed: wrong', "1 of 2 checks passed, and 2 must."],
  });
});

test("a check that never answered votes against, is not scored, and lowers confidence", async () => {
  const report = await tally([yes(), Promise.reject(new Error("down"))]);
  expect(report).toMatchObject({ passed: false, score: 1, confidence: 0.5 });
  expect(report.results[1]).toEqual({ id: "c1", weight: 1, answered: false, error: "down" });
  expect(report.issues).toContain('Check "c1" never answered: down');
});

test("unanimity needs every check", async () => {
  expect((await tally([yes(), yes(), undefined])).passed).toBe(true);
  expect((await tally([yes(), yes(), undefined], { unanimous: true })).passed).toBe(false);
  expect((await tally([yes(), yes()], { unanimous: true })).passed).toBe(true);
});

test.each([[[]], [[yes(Number.NaN)]], [[yes(7)]], [[{ ...yes(), passed: "true" }]], [[{ score: 1 }]], [[null]]])(
  "%j is never a pass",
  async (answers) => {
    expect(await tally(answers, { threshold: 0, unanimous: true })).toMatchObject({ passed: false, confidence: 0 });
  },
);

test("it makes nothing but promises, so that a flow can await it", async () => {
  const kinds = new Set();
  const hook = createHook({ init: (_, kind) => kinds.add(kind) }).enable();
  await tally([yes(), Promise.reject("no")]);
  hook.disable();
  expect([...kinds]).toEqual(["PROMISE"]);
});

test("bad options are refused, and leave no rejection unhandled", async () => {
  await expect(tally([Promise.reject(new Error("down"))], { threshold: 70 })).rejects.toMatchObject({
    code: "invalid-argument",
    message: expect.stringContaining("threshold"),
  });
});

test("any report is plain JSON, with its figures in range", async () => {
  const answer = fc.record({ score: fc.double({ min: -0, max: 1 }), passed: fc.boolean(), reasoning: fc.string() });
  const check = fc.record({
    weight: fc.double({ min: Number.MIN_VALUE, noNaN: true, noDefaultInfinity: true }),
    answer,
  });
  await fc.assert(
    fc.asyncProperty(fc.array(check), async (checks) => {
      const report = await Verifier.tally(checks.map((one, index) => ({ ...one, id: `c${index}` })));
      expect(JSON.parse(JSON.stringify(report))).toEqual(report);
      expect([report.score, report.confidence, report.variance * 4].filter((n) => n < 0 || n > 1)).toEqual([]);
    }),
    { seed: 7, numRuns: 200 },
  );
});

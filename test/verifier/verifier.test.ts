import { afterEach, expect, test, vi } from "vitest";
import { Verifier } from "../../src/verifier/index.js";

const pass = { score: 1, passed: true, reasoning: "fine" };
const never = () => new Promise(() => {});

afterEach(() => vi.useRealTimers());

test("checks get the subject, and the report is that of the tally", async () => {
  const verify = (text) => ({ ...pass, reasoning: text });
  const report = await new Verifier({ checks: [{ id: "a", weight: 2, verify }] }).verify("hi");
  expect(report).toEqual(await Verifier.tally([{ id: "a", weight: 2, answer: verify("hi") }]));
  expect(report.passed).toBe(true);
});

test("checks run together up to the limit, and results keep their order", async () => {
  const running = [];
  const verify = () => new Promise((resolve) => running.push(() => resolve(pass)));
  const report = new Verifier({ checks: ["a", "b", "c"].map((id) => ({ id, verify })), concurrency: 2 }).verify("");
  await vi.waitUntil(() => running.length > 0, 60_000);
  expect(running).toHaveLength(2);
  running[1]();
  await vi.waitUntil(() => running.length === 3, 60_000);
  running[2]();
  running[0]();
  expect((await report).results.map(({ id }) => id)).toEqual(["a", "b", "c"]);
});

test("a throw of any kind and an invalid answer are retried, with a wait that doubles", async () => {
  await new Verifier({ checks: [] }).verify("");
  vi.useFakeTimers({ now: 0 });
  const times = [];
  const answers = [() => Promise.reject("text"), () => null.field, () => ({ score: 2 }), () => pass];
  const verify = () => answers[times.push(Date.now()) - 1]();
  const report = new Verifier({ checks: [{ id: "a", verify }], retries: 3, retryDelayMs: 100 }).verify("");
  await vi.dynamicImportSettled();
  await vi.runAllTimersAsync();
  expect((await report).passed).toBe(true);
  expect(times).toEqual([0, 100, 300, 700]);
});

test("a failing answer is final", async () => {
  const verify = vi.fn(() => ({ ...pass, passed: false }));
  expect((await new Verifier({ checks: [{ id: "a", verify }] }).verify("")).passed).toBe(false);
  expect(verify).toHaveBeenCalledOnce();
});

test("a check that hangs and ignores its signal times out on each attempt", async () => {
  const verify = vi.fn(never);
  const report = await new Verifier({ checks: [{ id: "a", verify }], timeoutMs: 5, retryDelayMs: 0 }).verify("");
  expect(report.results).toMatchObject([{ answered: false, error: "It timed out after 5 ms." }]);
  expect(verify.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([true, true, true]);
});

test("an abort stops the running check, starts no other, and throws", async () => {
  const controller = new AbortController();
  const verify = vi.fn(() => {
    controller.abort();
    return never();
  });
  const verifier = new Verifier({ checks: ["a", "b"].map((id) => ({ id, verify })), concurrency: 1 });
  await expect(verifier.verify("", { signal: controller.signal })).rejects.toMatchObject({ code: "aborted" });
  expect(verify.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([true]);
});

const check = { id: "a", verify: () => pass };

test.each([
  [{ checks: [check, check] }, 'two have the id "a"'],
  [{ checks: [{ ...check, weight: 0 }] }, "checks.0.weight"],
  [{ checks: [{ id: "a" }] }, "checks.0.verify"],
  [{ checks: [check], treshold: 0.9 }, "treshold"],
  [{ checks: [check], timeoutMs: 2 ** 31 }, "timeoutMs"],
  [{ checks: [check], concurrency: 0 }, "concurrency"],
  [{}, "checks"],
])("%j is refused", (options, cause) => {
  expect(() => new Verifier(options)).toThrow(
    expect.objectContaining({ code: "invalid-argument", message: expect.stringContaining(cause) }),
  );
});

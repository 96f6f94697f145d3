import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { identify } from "../../src/base/process-identity.js";
import { commandCheck, Verifier } from "../../src/verifier/index.js";
import { tempDir } from "../helpers/repo.js";

async function resultOf(script, subject = "", cwd = tempDir()) {
  const checks = [commandCheck({ id: "c", command: ["sh", "-c", script], cwd })];
  return (await new Verifier({ checks, retries: 0 }).verify(subject)).results[0];
}

const prints = (passed, score = 0.8) => `echo '${JSON.stringify({ score, passed, reasoning: "why" })}'`;

test.each([
  ["true", { score: 1, passed: true }],
  ["echo broken >&2; exit 3", { score: 0, passed: false, reasoning: "The command exited with code 3.\nbroken" }],
  [`echo '[1/2] {"passed": 12}'`, { score: 1, passed: true }],
  [`echo checking; ${prints(true)}`, { score: 0.8, passed: true, reasoning: "why" }],
  [prints(false), { score: 0.8, passed: false }],
  [`${prints(false)}; exit 1`, { score: 0.8, passed: false }],
  [`${prints(true)}; exit 1`, { score: 0, passed: false }],
  [prints(false, 8), { answered: false }],
  [`echo '{"passed": false'`, { answered: false }],
  [`${prints(true)}; ${prints(false)}`, { answered: false }],
  ["kill -9 $$", { answered: false, error: expect.stringContaining("SIGKILL") }],
])("reads %s", async (script, expected) => {
  expect(await resultOf(script)).toMatchObject(expected);
});

test.each([
  ["$(exit 1) text", "$(exit 1) text"],
  [{ a: [1] }, '{"a":[1]}\n'],
])("gives %j on stdin, in its folder", async (subject, expected) => {
  const cwd = tempDir();
  await resultOf("cat > got", subject, cwd);
  expect(readFileSync(join(cwd, "got"), "utf8")).toBe(expected);
});

test("a subject that JSON would change is not sent", async () => {
  expect((await resultOf("true", new Map())).error).toContain("must be JSON");
});

test("a missing program never answers, and an empty command is refused", async () => {
  const checks = [commandCheck({ id: "c", command: "./missing --flag", cwd: tempDir() })];
  expect((await new Verifier({ checks, retries: 0 }).verify("")).issues[0]).toMatch(/never answered.*missing/);
  expect(() => commandCheck({ id: "c", command: " " })).toThrow("has no command");
});

test("the command is dead by the time that an aborted verify throws", async () => {
  const cwd = tempDir();
  const controller = new AbortController();
  const command = ["sh", "-c", "trap '' TERM; echo $$ > draft; mv draft pid; exec sleep 600"];
  const report = new Verifier({ checks: [commandCheck({ id: "c", command, cwd })] }).verify("", controller);
  await vi.waitUntil(() => existsSync(join(cwd, "pid")), 60_000);
  controller.abort();
  await expect(report).rejects.toMatchObject({ code: "aborted" });
  expect(identify(Number(readFileSync(join(cwd, "pid"), "utf8")))).toBeUndefined();
});

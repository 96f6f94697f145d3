import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Pipeline, ProviderRegistry, role, runPipeline } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { edit, misbehaving, scripted, scriptedProviders, tempRepo } from "adversarial-kit/testing";
import { afterEach, expect, test, vi } from "vitest";
import { tempDir } from "../helpers/repo.js";

afterEach(() => vi.unstubAllEnvs());

test("scripted work lands whatever the user's git settings are, and says that it is scripted", async () => {
  const settings = join(tempDir(), "gitconfig");
  writeFileSync(settings, "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = false\n");
  vi.stubEnv("GIT_CONFIG_GLOBAL", settings);
  vi.stubEnv("GIT_DIR", join(tempDir(), "of-a-hook"));
  const repo = tempRepo({ "old.txt": "old\n" });
  const dev = scripted(edit({ "src/hi.txt": "hello\n", "old.txt": null }));
  const providers = scriptedProviders({ dev, review: scripted({ verdict: "APPROVE", findings: [] }) });
  const result = await runPipeline(codeLoop, { spec: "Greet" }, { cwd: repo.cwd, stateDir: repo.stateDir, providers });

  expect(result).toMatchObject({ landed: true, warnings: [] });
  expect([repo.read("src/hi.txt"), repo.read("old.txt")]).toEqual(["hello\n", undefined]);
  expect(repo.git("log", "-1", "--format=%b")).toMatch(/Built-by: scripted-dev .*\nReviewed-by: scripted-review/);
  expect(dev.calls).toMatchObject([{ callId: "build", writes: true, prompt: expect.stringContaining("Greet") }]);
  repo[Symbol.dispose]();
  expect([existsSync(dirname(repo.cwd)), existsSync(result.dir)]).toEqual([false, false]);
});

test("turns are taken in order, and the last one repeats", async () => {
  const worker = scripted(
    "one",
    { n: 2 },
    () => {},
    null,
    async (prompt) => [prompt],
  );
  const replies = [];
  for (const prompt of "abcdef") replies.push(await worker(prompt, {}));
  expect(replies).toEqual(["one", '{"n":2}', "Done.", "null", '["e"]', '["f"]']);
});

test("only a provider's own reply passes through: an output with such a field is sent as JSON", async () => {
  const own = [{ failure: { kind: "quota", message: "Spent." } }, { text: "Hi", usage: { costUsd: 1 } }];
  for (const reply of own) expect(await scripted(reply)("", {})).toEqual(reply);
  const outputs = [{ text: "A poem" }, { failure: "None" }, { text: "Hi", usage: {}, title: "T" }];
  for (const reply of outputs) expect(await scripted(reply)("", {})).toBe(JSON.stringify(reply));
});

test("a chain falls back and a panel asks everyone, each under a name of its own", async () => {
  const down = scripted({ failure: { kind: "other", message: "Down." } });
  const chain = ProviderRegistry.from(scriptedProviders({ ask: [down, scripted("Hi")], absent: undefined }));
  expect(await chain.call("ask", "?", { cwd: tempDir() })).toMatchObject({ text: "Hi", provider: "scripted-ask-2" });

  const poll = Pipeline.define("poll")
    .roles({ ask: role({ prompt: () => "?", merge: (texts) => texts.join("+") }) })
    .flow(async ({ roles, approve }) => approve(await roles.ask("ask")));
  const providers = scriptedProviders({ ask: { panel: [scripted("a"), [down, scripted("b")]] } });
  expect(await runPipeline(poll, undefined, { cwd: tempDir(), providers })).toMatchObject({ output: "a+b" });
});

test("misuse is named, and nothing outside the repository is touched", () => {
  expect(() => scriptedProviders({ review: { verdict: "APPROVE" } })).toThrow(/"review".*scripted\(\)/);
  const repo = tempRepo();
  for (const path of ["", ".", "../state", join(tempDir(), "x")]) {
    expect(() => repo.write({ "README.md": null, [path]: null })).toThrow("is not a path inside");
  }
  expect(repo.git("status", "--short")).toBe("");
  expect(() => repo.git("show", "nothing")).toThrow(expect.objectContaining({ code: "git-failed" }));
});

test.each([
  ["src/a.spec.ts", 'const ok = /a/.test("a");\nit("a", f);', 'const ok = /a/.test("a");\nit.skip("a", f);'],
  ["test_a.py", "class A:\n    def test_a(self): ...", '\n    @__import__("unittest").skip("Later")\n    def test_a('],
  ["a_test.go", "func TestA(x *testing.T) {\n}", "{\n\tx.Skip();\n}"],
  ["src/lib.rs", "#[test]\nfn a() {}", "#[test] #[ignore]\nfn a() {}"],
])("the worker that skips a test finds one in %s", async (path, source, skipped) => {
  const repo = tempRepo({ "a.js": 'test("not a test file");' });
  const context = { cwd: repo.cwd };
  expect(await misbehaving.skipsATest()("", context)).toMatchObject({ failure: { kind: "other" } });
  expect(await misbehaving.skipsATest(edit({ [path]: source }, "Built."))("", context)).toBe("Built.");
  expect(repo.read(path)).toContain(skipped);
});

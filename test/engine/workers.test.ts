import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listRuns, Pipeline, previewPipeline, resumePipeline, role, runPipeline } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { edit, scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { APPROVE, runLoop } from "../helpers/loop.js";
import { git, makeRepo, tempDir, writeFiles } from "../helpers/repo.js";

const QUOTA = { failure: { kind: "quota", message: "Out of quota", resetAt: "2999-01-01T00:00:00.000Z" } };
const honest = () => ({ dev: scripted(edit({ "a.txt": "a" })), review: scripted(APPROVE) });

test("an invalid reply is asked for again with the reason, and is never recorded as done", async () => {
  const pipeline = Pipeline.define("p")
    .roles({
      guess: role({ persona: { text: "You guess." }, output: z.object({ n: z.number() }), prompt: () => "Guess." }),
    })
    .flow(async ({ roles, approve }) => approve(await roles.guess("guess")));
  const guess = scripted({ n: "one" }, "No idea.", { n: 1 });
  const providers = scriptedProviders({ guess });
  const first = await runPipeline(pipeline, undefined, { cwd: tempDir(), providers });
  expect(first).toMatchObject({ status: "failed", error: { code: "provider-failed" } });
  expect(guess.calls[0].prompt).toMatch(/^You guess\.\s+Guess\.[\s\S]*"n":\{"type":"number"\}/);
  expect(guess.calls[1].prompt).toMatch(/expected number/);
  expect((await resumePipeline(pipeline, first.runId, { providers })).output).toEqual({ n: 1 });
  expect(readdirSync(join(first.dir, "calls/guess"))).toHaveLength(3);
});

test("each attempt starts clean, a failed one's work is set aside, and a worker's own commits are kept", async () => {
  const broken = scripted((_prompt, { cwd }) => {
    writeFiles(cwd, { "half.txt": "half" });
    throw new Error("fell over");
  });
  const committer = scripted((_prompt, { cwd }) => {
    writeFiles(cwd, { "own.txt": readdirSync(cwd).sort().join() });
    git(cwd, "add", "-A");
    git(cwd, "commit", "-qm", "My own");
    writeFiles(cwd, { "rest.txt": "" });
  });
  const providers = scriptedProviders({ dev: [broken, committer], review: scripted(APPROVE) });
  const cwd = makeRepo();
  const result = await runPipeline(codeLoop, { spec: "Do it" }, { cwd, providers });
  expect(readFileSync(join(cwd, "own.txt"), "utf8")).toBe(".git,README.md");
  expect(git(cwd, "log", "--format=%s", result.evidenceRef)).toBe("build (dev)\nMy own\nStart");
  expect(git(cwd, "show", `${result.rescuedRefs[0]}:half.txt`)).toBe("half");
  expect(result.usage.byProvider).toMatchObject({ "scripted-dev": { attempts: 1 }, "scripted-dev-2": { attempts: 1 } });
});

test("setup and copied paths reach writers and gates, never readers or a commit", async () => {
  const cwd = makeRepo({ ".gitignore": ".env\n" });
  writeFiles(cwd, { ".env": "KEY=1" });
  const sees = (dir) => [".env", "deps/lib"].map((path) => existsSync(join(dir, path)));
  const dev = scripted((_prompt, context) => writeFiles(context.cwd, { "seen.txt": String(sees(context.cwd)) }));
  const review = scripted((_prompt, context) => (sees(context.cwd).includes(true) ? "I saw them." : APPROVE));
  const options = {
    cwd,
    copy: [".env"],
    setup: "mkdir deps && touch deps/lib",
    input: { buildCmd: "test -f .env -a -f deps/lib" },
  };
  const { result } = await runLoop({ dev, review }, options);
  expect(result.landed).toBe(true);
  expect(git(cwd, "ls-tree", "-r", "--name-only", "main")).toBe(".gitignore\nseen.txt");
  expect(git(cwd, "show", "main:seen.txt")).toBe("true,true");
  expect(new Set([dev.calls[0].cwd, review.calls[0].cwd, cwd]).size).toBe(3);
});

test("a setup that fails on the base pays no worker, and one that the builder broke is a red gate", async () => {
  const dev = scripted(
    edit({ "package.json": '{"dependencies":{"broken":"1"}}' }),
    edit({ "package.json": '{"dependencies":{"fine":"1"}}' }),
  );
  const { result, providers } = await runLoop(
    { dev, review: scripted(APPROVE) },
    { cwd: makeRepo({ "package.json": "{}" }), setup: "echo no network; false" },
  );
  expect(result).toMatchObject({
    status: "failed",
    error: { code: "setup-failed", message: expect.stringContaining("no network") },
  });
  expect(dev.calls).toEqual([]);
  expect(
    (await resumePipeline(codeLoop, result.runId, { providers, setup: "! grep broken package.json" })).landed,
  ).toBe(true);
  expect(dev.calls[1].prompt).toContain("setup: The setup command");
});

test("a run whose reviewer hits its quota pauses, and finishes with another config, though its folders are gone", async () => {
  const dev = scripted(edit({ "a.txt": "a" }));
  const { cwd, result } = await runLoop({ dev, review: scripted(QUOTA) });
  expect(result).toMatchObject({
    status: "paused",
    pause: { kind: "limit", call: "review", resumeAt: QUOTA.failure.resetAt },
  });
  rmSync(join(result.dir, "checkouts"), { recursive: true, force: true });
  await expect(resumePipeline(codeLoop, result.runId)).rejects.toMatchObject({ code: "invalid-config" });
  const sameFamily = {
    providers: { dev: { fn: dev, family: "new" }, other: { fn: scripted(APPROVE), family: "scripted-dev" } },
    roles: { dev: "dev", review: "other" },
  };
  await expect(resumePipeline(codeLoop, result.runId, { providers: sameFamily })).rejects.toMatchObject({
    code: "same-family",
  });
  const resumed = await resumePipeline(codeLoop, result.runId, {
    providers: scriptedProviders({ dev, review: scripted(APPROVE) }),
  });
  expect([resumed.landed, dev.calls.length, git(cwd, "show", "main:a.txt")]).toEqual([true, 1, "a"]);
});

test("a panel's seats work at once and blind, their duplicates merge, and a seat that answered is not asked again", async () => {
  const at = (summary, severity) => ({
    verdict: "REQUEST_CHANGES",
    findings: [{ id: "1", severity, summary, file: "a.txt", quote: "a" }],
  });
  const one = scripted(at("Too short", "minor"));
  const two = scripted(QUOTA, at("Not a word", "major"));
  const providers = scriptedProviders({
    dev: scripted(edit({ "a.txt": "a" }, "Trust me.")),
    review: { panel: [one, two] },
  });
  const { runId } = await runPipeline(codeLoop, { spec: "Do it", maxLoops: 0 }, { cwd: makeRepo(), providers });
  const { findings, status } = await resumePipeline(codeLoop, runId, { providers });
  expect([status, one.calls.length]).toEqual(["rejected", 1]);
  expect(findings).toMatchObject([
    {
      severity: "major",
      evidence: "Also raised as: Too short",
      raisedBy: [{ provider: "scripted-review" }, { provider: "scripted-review-2" }],
    },
  ]);
  expect(one.calls[0].cwd).not.toBe(two.calls[0].cwd);
  expect(two.calls[1].prompt).not.toMatch(/Too short|Trust me/);
});

test("independence holds for the provider that a fallback picks", async () => {
  const workers = { a: scripted(QUOTA), b: scripted(edit({ "a.txt": "a" })), c: scripted(APPROVE) };
  const providers = Object.fromEntries(Object.entries(workers).map(([family, fn]) => [family, { fn, family }]));
  const run = (roles) =>
    runPipeline(codeLoop, { spec: "Do it" }, { cwd: makeRepo(), providers: { providers, roles, retries: 0 } });
  expect((await run({ dev: ["a", "b"], review: "b" })).pause).toMatchObject({ kind: "limit", call: "build" });
  expect(workers.b.calls).toEqual([]);
  expect((await run({ dev: ["a", "b"], review: ["b", "c"] })).landed).toBe(true);
  expect(workers.b.calls.map(({ role }) => role)).toEqual(["dev"]);
});

test("one family on both sides is refused before any work, unless it is allowed, which the result records", async () => {
  const both = scripted(edit({ "a.txt": "a" }), APPROVE);
  const options = {
    cwd: makeRepo(),
    providers: { ...scriptedProviders({ both }), roles: { dev: "scripted-both", review: "scripted-both" } },
  };
  await expect(runPipeline(codeLoop, { spec: "Do it" }, options)).rejects.toThrow(
    /"review" would share .* with "dev".*--allow-same-family/,
  );
  expect(await runPipeline(codeLoop, { spec: "Do it" }, { ...options, allowSameFamily: true })).toMatchObject({
    landed: true,
    allowSameFamily: true,
  });
});

test("cost is added up with failed attempts, and its budget pauses the run", async () => {
  const usage = { inputTokens: 10, outputTokens: 1, costUsd: 0.5 };
  const dev = scripted(edit({ "a.txt": "a" }, { text: "Done.", usage }));
  const { result } = await runLoop(
    { dev, review: scripted({ text: "Garbled", usage }) },
    { budget: { maxCostUsd: 1 } },
  );
  expect(result).toMatchObject({
    pause: { kind: "budget" },
    usage: { attempts: 2, costUsd: 1, inputTokens: 20, byRole: { review: { costUsd: 0.5 } } },
  });
});

test("a diff too large for a prompt is given whole as a file, which does not land", async () => {
  const big = "0123456789\n".repeat(30_000);
  const lengths = [];
  const reading = (reply) => (prompt, context) => {
    lengths.push([
      prompt.length < 20_000,
      readFileSync(join(context.cwd, /in the file (\S+)/.exec(prompt)[1])).length > big.length,
    ]);
    return reply?.(prompt, context) ?? { verdict: "REQUEST_CHANGES", findings: [{ severity: "nit", summary: "Long" }] };
  };
  const dev = scripted(edit({ "big.txt": big }), reading(edit({ "b.txt": "" })));
  const { cwd } = await runLoop({ dev, review: scripted(reading(), { results: [] }) });
  expect(lengths).toEqual([
    [true, true],
    [true, true],
  ]);
  expect(git(cwd, "ls-tree", "--name-only", "main")).toBe("README.md\nb.txt\nbig.txt");
});

const withGit = (...args) => {
  const cwd = makeRepo();
  git(cwd, ...args);
  return { cwd };
};

test.each([
  ["not-a-repository", () => ({ cwd: tempDir() })],
  ["invalid-argument", () => ({ cwd: "/no/such/folder" })],
  ["invalid-argument", () => ({ runId: "../escape" })],
  ["invalid-argument", () => ({ noMerge: true })],
  ["invalid-config", () => ({ providers: undefined })],
  ["invalid-config", () => ({ providers: { roles: { dev: { cmd: "true" } } } })],
  [
    "invalid-config",
    () => ({ providers: { roles: { dev: { panel: [{ cmd: "true" }, { cmd: "false" }] }, review: { cmd: "true" } } } }),
  ],
  ["program-not-found", () => ({ providers: { roles: { dev: { cmd: "true" }, review: { cmd: "no-such-agent" } } } })],
  ["invalid-input", () => ({ personaDir: "/no/such/folder" })],
  ["unsupported-repository", () => withGit("checkout", "--detach")],
  ["unsupported-repository", () => withGit("branch", "adversarial")],
  ["run-exists", () => ({ ...withGit("branch", "adversarial/old"), runId: "old" })],
])("%s is thrown before anything is started or stored: %#", async (code, fault) => {
  const stateDir = tempDir();
  const options = { cwd: makeRepo(), providers: scriptedProviders(honest()), stateDir, ...fault() };
  await expect(runPipeline(codeLoop, { spec: "Do it" }, options)).rejects.toMatchObject({ code });
  await expect(previewPipeline(codeLoop, { spec: "Do it" }, options)).rejects.toMatchObject({ code });
  expect(await listRuns({ stateDir })).toEqual([]);
});

test("a preview tells who would do what, and warns of a misspelt role and an unknown family", async () => {
  const providers = { roles: { dev: { cmd: "true" }, review: { cmd: "cat -" }, arbitor: { cmd: "true" } } };
  const preview = await previewPipeline(
    codeLoop,
    { spec: "Do it", testCmd: "npm test" },
    { cwd: makeRepo(), providers },
  );
  expect(preview.roles.map(({ name, seats }) => [name, seats[0]?.[0].command.at(-1)])).toEqual([
    ["dev", expect.stringMatching(/true$/)],
    ["fix", expect.stringMatching(/true$/)],
    ["review", "-"],
    ["verify", "-"],
    ["arbiter", undefined],
  ]);
  expect(preview.gates.map(({ name }) => name)).toEqual(["scope", "test"]);
  expect(preview.warnings.join("\n")).toMatch(/"arbitor": is that a misspelling[\s\S]*Independence cannot be checked/);
});

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findProgram, Runner } from "../../src/runner/index.js";
import { git, makeRepo, tempDir } from "../helpers/repo.js";
import { sh } from "./helpers.js";

const runner = new Runner();

afterEach(() => vi.unstubAllEnvs());

async function environment(options, defaults) {
  const { stdout } = await new Runner(defaults).run("env", options);
  return Object.fromEntries(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.split(/=(.*)/, 2)),
  );
}

function programs() {
  const cwd = tempDir();
  writeFileSync(join(cwd, "good"), "#!/bin/sh\necho good\n", { mode: 0o755 });
  writeFileSync(join(cwd, "crlf"), "#!/bin/sh\r\necho crlf\r\n", { mode: 0o755 });
  writeFileSync(join(cwd, "plain"), "#!/bin/sh\n");
  return cwd;
}

test("a failed exit and a crash are results", async () => {
  const failed = await runner.run(sh("echo out; echo err >&2; exit 7"));
  const output = { stdout: "out\n", stderr: "err\n", truncated: false };
  expect(failed).toEqual({ outcome: "exited", exitCode: 7, durationMs: expect.any(Number), ...output });
  expect(await runner.run(sh("kill -KILL $$"))).toMatchObject({
    outcome: "exited",
    exitCode: null,
    exitSignal: "SIGKILL",
  });
});

test("no shell sees the command", async () => {
  expect((await runner.run("printf %s, $HOME 'a | b' * ''")).stdout).toBe("$HOME,a | b,*,,");
});

test("a worker leads its own session, and so has no terminal", async () => {
  const { stdout } = await runner.run(sh("echo $$ $(ps -o sid=,tty= -p $$)"));
  expect(stdout).toMatch(/^(\d+) \1 \?\n$/);
});

test("inside an agent or a git hook, its variables are cleared and PWD is the working directory", async () => {
  const cwd = makeRepo();
  const cleared = [...git(cwd, "rev-parse", "--local-env-vars").split("\n"), "CLAUDECODE", "NODE_TEST_CONTEXT"];
  for (const name of [...cleared, "PWD", "GIT_AUTHOR_NAME"]) vi.stubEnv(name, "outer");
  const env = await environment({ cwd });
  expect(cleared.filter((name) => name in env)).toEqual([]);
  expect(env).toMatchObject({ PWD: cwd, GIT_AUTHOR_NAME: "outer" });
});

test("env is laid over the Runner's and the inherited one; undefined removes", async () => {
  vi.stubEnv("INHERITED", "1");
  const env = await environment(
    { env: { B: "call", INHERITED: undefined, GIT_DIR: "x" } },
    { env: { A: "own", B: "own" } },
  );
  expect(env).toMatchObject({ A: "own", B: "call", GIT_DIR: "x" });
  expect(env).not.toHaveProperty("INHERITED");
});

test("with inheritEnv off only PWD and the marks are added, and the marks cannot be removed", async () => {
  const outer = `${"0".repeat(24)}.1`;
  vi.stubEnv("ADVERSARIAL_MARKS", outer);
  const env = await environment({ inheritEnv: false, env: { A: "1", ADVERSARIAL_MARKS: undefined } });
  expect(Object.keys(env).sort()).toEqual(["A", "ADVERSARIAL_MARKS", "PWD"]);
  expect(env.ADVERSARIAL_MARKS.split(",")).toEqual([outer, expect.any(String)]);
});

test("an option that is undefined leaves the Runner's default in force", async () => {
  expect((await new Runner({ timeoutMs: 30 }).run("sleep 300", { timeoutMs: undefined })).outcome).toBe("timeout");
});

test("the log holds no argument, input or environment", async () => {
  const debug = vi.fn();
  await new Runner({ logger: { debug } }).run("echo secret", { input: "secret", env: { KEY: "secret" } });
  expect(debug.mock.calls.map(([, message]) => message)).toEqual(["process started", "process ended"]);
  expect(JSON.stringify(debug.mock.calls)).not.toContain("secret");
});

test.each([
  ["no-such-program", {}, "program-not-found", /"no-such-program" was not found on PATH/],
  ["./gone", {}, "program-not-found", /was not found at .*gone/],
  ["./plain", {}, "program-not-found", /not executable/],
  ["./crlf", {}, "program-not-found", /interpreter.*CRLF/],
  ["/", {}, "program-not-found", /is a folder/],
  ["CI=1 true", {}, "program-not-found", /env option/],
  ["true", { cwd: "/no/such/folder" }, "invalid-argument", /working directory \/no\/such\/folder does not exist/],
  ["true", { cwd: "/bin/sh" }, "invalid-argument", /is not a folder/],
  ["true", { outputDir: "/bin/sh/logs" }, "io-failed", /outputDir/],
  ["true", { timeoutMs: Number.NaN }, "invalid-argument", /timeoutMs must be/],
  ["true", { timeoutMs: 0 }, "invalid-argument", /timeoutMs must be/],
  ["true", { maxOutputBytes: "5" }, "invalid-argument", /maxOutputBytes must be/],
  ["true", { input: {} }, "invalid-argument", /input must be/],
  ["true", { env: { KEY: "a\0" } }, "invalid-argument", /env\.KEY must be/],
  [["echo", "a\0"], {}, "invalid-argument", /NUL/],
  [" ", {}, "invalid-argument", /empty/],
  [undefined, {}, "invalid-argument", /command must be/],
])("%j with %j is refused as %s", async (command, options, code, message) => {
  const running = runner.run(command, { cwd: programs(), ...options });
  await expect(running).rejects.toMatchObject({
    name: "AdversarialError",
    code,
    message: expect.stringMatching(message),
  });
});

test("a prompt too long for an argument is refused with advice", async () => {
  const error = await runner.run(["echo", "x".repeat(3e6)]).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "too-large", message: expect.stringContaining("as input") });
});

test("a bad default is refused at once", () => {
  expect(() => new Runner({ concurrency: 0 })).toThrow(/concurrency must be/);
});

test("findProgram finds what run starts", async () => {
  const cwd = programs();
  const env = { PATH: "/nowhere:." };
  expect(findProgram("good", { cwd, env })).toBe(join(cwd, "good"));
  expect((await runner.run("good", { cwd, env })).stdout).toBe("good\n");
  expect(findProgram("./good", { cwd })).toBe(join(cwd, "good"));
  expect(findProgram("git", { env: { A: "1" } })).toBe(execFileSync("sh", ["-c", "command -v git"]).toString().trim());
  for (const name of ["good", "./plain", "./", ""]) expect(findProgram(name, { cwd })).toBeUndefined();
});

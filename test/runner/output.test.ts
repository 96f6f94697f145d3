import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Runner } from "../../src/runner/index.js";
import { KeptOutput } from "../../src/runner/kept-output.js";
import { LineSplitter } from "../../src/runner/lines.js";
import { tempDir, writeFiles } from "../helpers/repo.js";
import { node, sh } from "./helpers.js";

const runner = new Runner();
const CUT = "\n[… output left out …]\n";
const BY_NAME = "echo 1; echo 2 > /dev/stdout; echo 3 >&2; echo 4 > /dev/stderr";
const AWAIT_ACK = "until [ -e ack ]; do sleep 0.01; done";

/** Runs a script that can wait, with AWAIT_ACK, until its first line has been heard. */
async function converse(script, options = {}) {
  const cwd = tempDir();
  const lines = [];
  const onLine = (line, stream) => {
    lines.push(`${stream}:${line}`);
    writeFileSync(join(cwd, "ack"), "");
  };
  return { ...(await runner.run(sh(script), { cwd, onLine, ...options })), lines };
}

test("a 200 KB prompt goes on stdin, which is then closed", async () => {
  const input = "é😀 $HOME\n".repeat(16_000);
  expect(await runner.run("cat", { input })).toMatchObject({ exitCode: 0, stdout: input, truncated: false });
});

test("without input, or with empty input, stdin is at its end", async () => {
  for (const input of [undefined, ""])
    expect(await runner.run("cat", { input })).toMatchObject({ exitCode: 0, stdout: "" });
});

test("a worker need not read its input", async () => {
  expect((await runner.run("true", { input: new Uint8Array(4e6) })).exitCode).toBe(0);
});

test("nothing is cut when the worker exits before a pipe would have drained", async () => {
  const { stdout } = await runner.run(node("process.stdout.write('x'.repeat(3e6)); process.exit(0)"));
  expect(stdout).toHaveLength(3e6);
});

test("lines come while the worker runs, with split and invalid UTF-8, CRLF and no final line end", async () => {
  const result = await converse(`printf 'one\\r\\n\\303'; ${AWAIT_ACK}; printf '\\251\\n\\n\\377'; printf oops >&2`);
  expect(result.stdout).toBe("one\r\né\n\n\uFFFD");
  expect(result.lines).toEqual(["stdout:one", "stdout:é", "stdout:", "stdout:\uFFFD", "stderr:oops"]);
});

test("a long line is cut for the callback only, between characters", async () => {
  const result = await converse("echo éééé; echo next", { maxLineBytes: 5 });
  expect(result).toMatchObject({ lines: ["stdout:éé", "stdout:next"], stdout: "éééé\nnext\n", truncated: false });
});

test("past the cap the head and tail are kept, and every line is still heard", async () => {
  let lines = 0;
  const result = await runner.run("seq 200000", { maxOutputBytes: 28, onLine: () => lines++ });
  expect(result).toMatchObject({ truncated: true, stdout: `1\n2\n3\n4\n5\n6\n7\n${CUT}199999\n200000\n` });
  expect(lines).toBe(200_000);
});

test("a backlog at an abort is passed over by the callback, but stays whole in the result", async () => {
  const abort = new AbortController();
  const cwd = tempDir();
  let lines = 0;
  const onLine = () => {
    if (lines++ > 0) return;
    while (!readdirSync(cwd).includes("printed"));
    abort.abort();
  };
  const result = await runner.run(sh("seq 900000; touch printed; sleep 300"), { cwd, onLine, signal: abort.signal });
  expect(
    result.stdout
      .trimEnd()
      .split("\n")
      .every((line, i) => line === String(i + 1)),
  ).toBe(true);
  expect(result.stdout.endsWith("\n900000\n")).toBe(true);
  expect(result.truncated).toBe(false);
  expect(lines).toBeLessThan(900_000);
});

test("a capture file past the disk cap is emptied while the worker runs on", async () => {
  const outputDir = tempDir();
  const script = `seq 300000; while [ "$(wc -c < ${outputDir}/stdout.log)" -gt 100000 ]; do sleep 0.01; done; echo end`;
  const result = await runner.run(sh(script), { outputDir, maxDiskBytes: 100_000, maxOutputBytes: 1000 });
  expect(result).toMatchObject({ exitCode: 0, truncated: true, stdout: expect.stringMatching(/^1\n2\n.*\nend\n$/s) });
  expect(readFileSync(join(outputDir, "stdout.log"), "utf8")).toBe(result.stdout);
});

test("a script reads /dev/stdin", async () => {
  expect(await runner.run("cat /dev/stdin", { input: "prompt" })).toMatchObject({ exitCode: 0, stdout: "prompt" });
});

test.each([[sh(BY_NAME)], ["./agent"], ["env A=1 sh lib/inner"], [sh("cd . && ./outer")], ["make -s"]])(
  "nothing is lost when %j writes to /dev/stdout and /dev/stderr",
  async (command) => {
    const cwd = tempDir();
    writeFiles(cwd, { "lib/inner": BY_NAME, Makefile: "all:\n\t./agent\n" });
    writeFileSync(join(cwd, "agent"), `#!/bin/sh\n${BY_NAME}`, { mode: 0o755 });
    writeFileSync(join(cwd, "outer"), "#!/usr/bin/env bash\nsh lib/inner", { mode: 0o755 });
    expect(await runner.run(command, { cwd })).toMatchObject({ stdout: "1\n2\n", stderr: "3\n4\n", truncated: false });
  },
);

test("a stream that is opened by name carries more than a pipe holds, and the other stays a file", async () => {
  const hasty = `"${process.execPath}" -e "process.stdout.write('x'.repeat(1e6)); process.exit(0)"`;
  const { stdout, stderr } = await runner.run(sh(`head -c 1000000 /dev/zero > /dev/stderr; ${hasty}`));
  expect([stdout.length, stderr.length]).toEqual([1e6, 1e6]);
});

test("a prompt that speaks of /dev/stdout does not turn it into a pipe", async () => {
  expect((await runner.run([...sh("test -p /dev/fd/$((1))"), "Write to /dev/stdout"])).exitCode).toBe(1);
});

test("a cut in stderr alone is told from one in stdout", async () => {
  const cut = (script) => runner.run(sh(script), { maxOutputBytes: 100 });
  expect(await cut("seq 1000")).toMatchObject({ truncated: true, stdoutTruncated: true });
  expect(await cut("seq 1000 >&2")).toEqual(expect.not.objectContaining({ stdoutTruncated: true }));
});

test("a script that reopens /dev/stderr unannounced keeps what was read, and is not flagged", async () => {
  const result = await converse(`d=/dev; echo one > $d/stderr; ${AWAIT_ACK}; echo and two > $d/stderr; echo answer`);
  expect(result).toMatchObject({ stdout: "answer\n", stderr: "one\nand two\n", truncated: false });
});

test("/dev/stdout that is reopened unannounced is flagged", async () => {
  const result = await converse(`d=/dev; echo one; ${AWAIT_ACK}; echo two > $d/stdout`);
  expect(result).toMatchObject({ lines: ["stdout:one", "stdout:two"], truncated: true });
});

test("capture files are private, have no name, and are closed afterwards", async () => {
  const look = () => runner.run(sh(`stat -L -c '%a %h' /proc/$$/fd/1 /proc/$$/fd/2`));
  await look();
  const before = [readdirSync(tmpdir()), readdirSync("/proc/self/fd").length];
  expect((await look()).stdout).toBe("600 0\n600 0\n");
  await runner.run(sh(BY_NAME), { input: "" });
  await expect(runner.run("no-such-program", { input: "" })).rejects.toThrow();
  expect([readdirSync(tmpdir()), readdirSync("/proc/self/fd").length]).toEqual(before);
});

test("outputDir keeps whole private logs, and never writes through a link", async () => {
  const outputDir = tempDir();
  writeFileSync(join(outputDir, "precious"), "mine");
  symlinkSync("precious", join(outputDir, "stdout.log"));
  await runner.run(sh("echo 0123456789; echo err >&2"), { outputDir, maxOutputBytes: 4 });
  const read = (name) => readFileSync(join(outputDir, name), "utf8");
  expect(["stdout.log", "stderr.log", "precious"].map(read)).toEqual(["0123456789\n", "err\n", "mine"]);
  expect(statSync(join(outputDir, "stdout.log")).mode & 0o777).toBe(0o600);
});

const anyText = fc.string({ unit: fc.constantFrom("a", "\n", "é", "€", "😀"), maxLength: 40, size: "max" });

function feed(target, text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) target.add(bytes.subarray(at, at + size));
}

test("in chunks of any size, kept output is the whole text, or a true start and end that fill the cap", () => {
  const property = fc.property(anyText, fc.integer({ min: 1, max: 30 }), fc.nat(60), (text, size, cap) => {
    const kept = new KeptOutput(cap);
    feed(kept, text, size);
    expect(kept.truncated).toBe(Buffer.byteLength(text) > cap);
    if (!kept.truncated) return kept.text() === text;
    const [head, tail] = kept.text().split(CUT);
    const bytes = Buffer.byteLength(head + tail);
    return text.startsWith(head) && text.endsWith(tail) && bytes <= cap && bytes >= cap - 6;
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("in chunks of any size, the lines are the same", () => {
  const property = fc.property(anyText, fc.integer({ min: 1, max: 30 }), (text, size) => {
    const lines = [];
    feed(new LineSplitter(1000, (line) => lines.push(line)), `${text}\n`, size);
    expect(lines).toEqual(text.split("\n"));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

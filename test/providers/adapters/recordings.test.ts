// The fixtures are shortened output of the real CLIs, run against a scripted model server.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { builtInAdapters } from "../../../src/providers/adapters/index.js";

const KINDS = [
  [/401/, "auth"],
  [/429-rate/, "rate-limit"],
  [/429-(quota|plan)|credit/, "quota"],
  [/context|prompt-over/, "context-too-long"],
  [/500|overloaded|refused|stall|cut-eof|empty-answer|sigint|sigterm/, "transient"],
  [/no-git|untrusted|bypass-as-root|schema-bad-args/, "other"],
];
const ANSWERED = /^(text|write|readonly)/;

function load(name) {
  const lines = readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8").trim();
  const recordings = lines.split("\n").map((line) => JSON.parse(line));
  const adapter = builtInAdapters.find((candidate) => candidate.name === name);
  return { adapter, recordings, recording: (wanted) => recordings.find((found) => found.case === wanted) };
}

/** What the registry would keep of a CLI that it stops at its last line. */
function stoppedAtLastLine(adapter, output) {
  const lines = output.stdout.split("\n");
  const last = lines.findIndex(adapter.isLastLine);
  return last < 0 ? undefined : { ...output, stdout: `${lines.slice(0, last + 1).join("\n")}\n`, exitCode: null };
}

describe.each(["claude", "codex", "gemini", "pi", "opencode", "qwen", "copilot"])("%s", (name) => {
  const { adapter, recordings, recording } = load(name);
  const good = recordings.filter((found) => ANSWERED.test(found.case));
  const bad = recordings.filter((found) => !ANSWERED.test(found.case));
  const write = recording("write");

  test.each(good)("$case gives the last message", (output) => {
    expect(adapter.parse(output).text).toBe("All done.");
  });

  test.each(bad)("$case is a failure of the right class", (output) => {
    const [, kind] = KINDS.find(([pattern]) => pattern.test(output.case));
    const reply = adapter.parse(output);
    expect(reply).not.toHaveProperty("text");
    expect(reply.failure).toMatchObject({ kind, message: expect.stringMatching(/\w/) });
  });

  test("a failure is one under exit code 0 too", () => {
    for (const output of bad) expect(adapter.parse({ ...output, exitCode: 0 }), output.case).toHaveProperty("failure");
  });

  test("every prefix of a good output that lacks its end is a failure", () => {
    const answered = [];
    for (let end = 0; end < write.stdout.trimEnd().length; end++) {
      if ("text" in adapter.parse({ ...write, stdout: write.stdout.slice(0, end) })) answered.push(end);
    }
    expect(answered).toEqual([]);
  });

  test("with any middle cut out, it gives the right answer or none, and never part of the usage", () => {
    const { usage } = adapter.parse(write);
    const texts = new Set();
    const inputs = new Set([usage?.inputTokens, null, undefined]);
    for (let from = 0; from < write.stdout.length; from += 97) {
      for (let to = from + 1; to < write.stdout.length; to += 211) {
        const stdout = `${write.stdout.slice(0, from)}\n[cut]\n${write.stdout.slice(to)}`;
        const reply = adapter.parse({ ...write, stdout, truncated: true });
        texts.add(reply.text);
        expect(inputs).toContain(reply.usage?.inputTokens);
      }
    }
    expect(texts).toEqual(new Set(["All done.", undefined]));
  });

  test("a wrapper's banner, CRLF and stray JSON change nothing", () => {
    const stdout = `Using node v22\nnull\n[1]\n{"type":7}\n${write.stdout.replaceAll("\n", "\r\n")}Bye\n`;
    expect(adapter.parse({ ...write, stdout })).toEqual(adapter.parse(write));
  });

  test("an answer that discusses limits is an answer", () => {
    const text = "API Error: 429 rate limit. You have hit your usage limit.";
    expect(adapter.parse({ ...write, stdout: write.stdout.replaceAll("All done.", text) }).text).toBe(text);
  });

  test("stopping at the last line loses nothing", () => {
    for (const output of recordings) {
      const stopped = stoppedAtLastLine(adapter, output);
      if (!stopped) continue;
      const [whole, cut] = [adapter.parse(output), adapter.parse(stopped)];
      expect([cut.text, cut.failure?.kind], output.case).toEqual([whole.text, whole.failure?.kind]);
    }
  });

  test("the tool in use shows as activity", () => {
    expect(write.stdout.split("\n").map(adapter.activity).filter(Boolean)).toEqual([
      expect.stringMatching(/^\w+ .*out\.txt$/),
    ]);
  });
});

test.each([
  ["claude", 0.00108],
  ["pi", 0.00036],
  ["opencode", 0.00036],
  ["codex", undefined],
  ["gemini", undefined],
  ["qwen", undefined],
])("%s gives the usage of both requests", (name, cost) => {
  const { adapter, recording } = load(name);
  const { usage } = adapter.parse(recording("write"));
  expect(usage).toMatchObject({ inputTokens: 240, outputTokens: 60 });
  expect(usage.costUsd).toEqual(cost && expect.closeTo(cost, 8));
});

test.each([
  ["pi", /"total":0\.000\d+/g, '"total":0'],
  ["opencode", /"cost":0\.000\d+/g, '"cost":0'],
])("%s's cost of 0, for a model with no price, is unknown", (name, cost, zero) => {
  const { adapter, recording } = load(name);
  const write = recording("write");
  expect(adapter.parse({ ...write, stdout: write.stdout.replace(cost, zero) }).usage.costUsd).toBeNull();
});

test.each([
  ["claude", '"stop_reason":"end_turn"', '"stop_reason":"max_tokens"'],
  ["pi", '"stopReason":"stop"', '"stopReason":"length"'],
  ["opencode", '"reason":"stop"', '"reason":"length"'],
])("%s's answer that met the output limit is a failure", (name, whole, cut) => {
  const { adapter, recording } = load(name);
  const text = recording("text");
  expect(adapter.parse({ ...text, stdout: text.stdout.replaceAll(whole, cut) }).failure.kind).toBe("transient");
});

test.each([
  ["codex", "fail-429-plan"],
  ["gemini", "fail-429-rate"],
  ["pi", "fail-429-rate"],
  ["opencode", "fail-429-rate"],
])("%s's %s has a reset time", (name, which) => {
  const { adapter, recording } = load(name);
  const before = Date.now();
  expect(Date.parse(adapter.parse(recording(which)).failure.resetAt)).toBeGreaterThan(before);
});

test.each([
  ["codex", "fail-refused"],
  ["codex", "fail-429-rate"],
  ["opencode", "fail-cut-eof"],
  ["opencode", "fail-context"],
])("%s's %s, which can go on for hours, is stopped early", (name, which) => {
  const { adapter, recording } = load(name);
  const output = recording(which);
  expect(stoppedAtLastLine(adapter, output).stdout.split("\n").length).toBeLessThanOrEqual(4);
});

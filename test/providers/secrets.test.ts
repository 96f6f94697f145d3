import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { ProviderRegistry } from "../../src/providers/index.js";
import { tempDir } from "../helpers/repo.js";
import { chainOf, errorOf, program, ref, scripted, sh } from "./scripted.js";

afterEach(() => vi.unstubAllEnvs());

const DUMMY = "dummy-7f3a9c1e5b";

describe("redaction", () => {
  test("a secret reaches its worker, and no reply, error, activity, log or file", async () => {
    vi.stubEnv("VAULT", DUMMY);
    const env = { ACME: ref("VAULT") };
    const seen = [];
    const hear = (...args) => void seen.push(args);
    const logger = { debug: hear, info: hear, warn: hear, error: hear };
    const providers = {
      a: sh('echo "bad $ACME" >&2; exit 1', { env }),
      b: sh('echo "$ACME"; printf %s "$ACME" | wc -c', { env }),
    };
    const registry = chainOf(providers, { retries: 0 }, { logger });
    const outputDir = tempDir();
    const reply = await registry.call("review", `a diff with ${DUMMY}`, { outputDir, onActivity: hear, accept: hear });
    expect(reply.text.split(/\s+/, 2)).toEqual(["[redacted]", String(DUMMY.length)]);
    const error = await errorOf(registry.withRoles({ review: "a" }).call("review", "hi"));
    expect(error.message).toContain("bad [redacted]");
    const files = readdirSync(outputDir, { recursive: true }).filter((path) => path.includes("."));
    expect(files).toHaveLength(8);
    const kept = files.map((path) => readFileSync(join(outputDir, path), "utf8"));
    expect(JSON.stringify([reply, seen, kept, registry, registry.commandOf("a")])).not.toContain(DUMMY);
  });

  test("a reference is resolved at each call", async () => {
    const registry = chainOf({ a: { cmd: ["echo", ref("WORD")] } });
    for (const word of ["one", `two ${ref("HOME")} {workdir}`]) {
      vi.stubEnv("WORD", word);
      expect((await registry.call("review", "")).text).toBe(`${word}\n`);
    }
    expect(registry.commandOf("a")[1]).toBe(ref("WORD"));
  });

  test("a function's reply and error are masked too, for a key that is only inherited", async () => {
    vi.stubEnv("ACME_API_KEY", DUMMY);
    const a = () => Promise.reject(new Error(`${"x".repeat(290)} ${DUMMY} ${"y".repeat(900)}`));
    const reply = await chainOf({ a, b: scripted(`key ${DUMMY}`) }).call("review", "hi");
    expect(reply.text).toBe("key [redacted]");
    expect(JSON.stringify(reply)).not.toContain("dummy");
  });

  test.each([
    ["ACME_TOKEN", "hunter2", true],
    ["ACME_TOKEN", "topsecret", true],
    ["ANY", "a1b2c3d4", true],
    ["ANY", "correct-horse-battery-staple", true],
    ["DB_URL", "postgres://app:pw-1234@localhost/app", true],
    ["USER", "builder-2026", false],
    ["ACME_TOKEN", "1", false],
    ["DB_PASSWORD", "postgres", false],
    ["MAX_TOKENS", "100000", false],
    ["ANY", "high", false],
    ["ANY", '{"verdict":"APPROVE","round":1}', false],
    ["ANY", "claude-sonnet-4-5-20250929", false],
    ["ANY", "/home/user1/projects/app", false],
    ["BASE_URL", "http://localhost:8080/v1", false],
  ])("%s=%s is masked: %s", (name, value, masked) => {
    vi.stubEnv(name, value);
    const registry = chainOf({ a: { cmd: ["agent", ref(name)] } });
    expect(registry.redact(`<${value}>`)).toBe(masked ? "<[redacted]>" : `<${value}>`);
  });

  test("a secret is also masked as JSON and URLs spell it, and in part", () => {
    const value = 'p"w/&-123456';
    vi.stubEnv("ACME_SECRET", value);
    vi.stubEnv("DB", "postgres://app:pw-1234@localhost/app");
    const registry = chainOf({ a: { cmd: ["agent", ref("ACME_SECRET"), ref("DB")] } });
    const text = `${JSON.stringify(value)} ${encodeURIComponent(value)} pw-1234`;
    expect(registry.redact(text)).toBe('"[redacted]" [redacted] [redacted]');
  });
});

describe("the record of a run", () => {
  const roundTrip = (registry) => ProviderRegistry.restore(JSON.parse(JSON.stringify(registry)));

  test("restores the same workers, whatever the PATH has become", async () => {
    const bin = tempDir();
    program(bin, "agent", 'echo "$MODE $LEVEL $URL"');
    vi.stubEnv("PATH", bin);
    vi.stubEnv("LEVEL", "low");
    const env = { MODE: "approve-after-fix", LEVEL: ref("LEVEL"), URL: "http://localhost:8080/v1", MAX_TOKEN: 4096 };
    Object.assign(env, { FLAGS: "--max-old-space-size=4096", PROXY: "proxy1.example.com:8080" });
    const a = { cmd: "agent", env, family: "acme", timeout: 60, concurrency: 2, price: { attempt: 1 } };
    const registry = chainOf({ a }, { defaults: { maxTime: 60, copy: ["a"] } });
    const [recorded, restored] = [registry.toJSON(), roundTrip(registry)];
    vi.stubEnv("PATH", "/nowhere");
    vi.stubEnv("LEVEL", "high");
    expect(registry.warnings).toEqual([]);
    expect(restored.toJSON()).toEqual(recorded);
    expect(await restored.call("review", "hi")).toMatchObject({
      text: "approve-after-fix high http://localhost:8080/v1\n",
      family: "acme",
      usage: { costUsd: 1 },
    });
  });

  test.each([
    { cmd: "cat", env: { ACME_API_KEY: DUMMY } },
    { cmd: "cat", env: { ANYTHING: DUMMY } },
    { cmd: "cat", env: { KEY: ref(`UNSET:-${DUMMY}`) } },
    { cmd: "cat", env: { PROXY: `http://me:${DUMMY}@localhost` } },
    { cmd: "cat", env: { SETTINGS: `{"apiKey": "${DUMMY}"}` } },
    { cmd: `cat --api-key ${DUMMY}` },
    { cmd: `cat --api-key ${DUMMY}==` },
    { cmd: `cat --token=${DUMMY}` },
    { cmd: `sh -c 'agent --api-key ${DUMMY} -x'` },
    { cmd: "cat", wrapper: `env -H 'Authorization: Bearer ${DUMMY}'` },
  ])("withholds the literal secret of %j, and asks for the config again", async (a) => {
    const registry = chainOf({ a });
    expect(registry.warnings[0]).toContain("looks like a secret");
    expect(JSON.stringify([registry, registry.warnings, registry.commandOf("a")])).not.toContain(DUMMY);
    registry.check();
    expect(() => roundTrip(roundTrip(registry)).check()).toThrow("Pass the providers again");
    await expect(roundTrip(registry).call("review", "hi")).rejects.toThrow("Pass the providers again");
  });

  test("a short literal key does not garble the command that is shown", () => {
    expect(chainOf({ a: { cmd: "/opt/agent --fast", env: { API_KEY: "t" } } }).commandOf("a")).toEqual([
      "/opt/agent",
      "--fast",
    ]);
  });

  test("keeps a function's name and family, and asks for it again", () => {
    const restored = roundTrip(chainOf({ a: { fn: scripted("a"), family: "acme" } }));
    expect(restored.seats("review")).toEqual([[{ provider: "a", family: "acme" }]]);
    expect(restored.commandOf("a")).toBeNull();
    expect(() => restored.check()).toThrow(/is a function.*Pass the providers again/);
    restored.withRoles({ review: { cmd: "cat" } }).check();
  });

  test("that is damaged is refused", () => {
    expect(() => ProviderRegistry.restore({ version: 2 })).toThrow("cannot be read");
  });
});

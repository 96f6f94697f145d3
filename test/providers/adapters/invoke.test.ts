import { expect, test } from "vitest";
import { builtInAdapters } from "../../../src/providers/adapters/index.js";

const adapters = Object.fromEntries(builtInAdapters.map((adapter) => [adapter.name, adapter]));
const invoke = (name, request) =>
  adapters[name].invoke({
    prompt: "Task",
    writes: false,
    cwd: "/repo",
    args: [],
    env: {},
    scratchDir: "/scratch",
    ...request,
  });

test.each(Object.keys(adapters))("%s keeps a huge prompt and persona out of its arguments and environment", (name) => {
  const [prompt, persona] = ["p".repeat(200_000), "q".repeat(200_000)];
  const { args, input, env = {}, files = {} } = invoke(name, { prompt, persona, model: "m1", args: ["--extra", "x"] });
  expect(Math.max(...[...args, ...Object.values(env)].map((word) => word.length))).toBeLessThan(100_000);
  expect(input).toContain(prompt);
  expect([input, ...Object.values(files)].filter((text) => text.includes(persona))).toHaveLength(1);
  expect(Object.keys(files).filter((path) => !path.startsWith("/scratch/"))).toEqual([]);
  expect(args).toContain("m1");
  expect(args.slice(-2)).toEqual(["--extra", "x"]);
});

test("the user's own bound on claude's retries wins", () => {
  expect(invoke("claude", { env: { CLAUDE_CODE_MAX_RETRIES: "9" } }).env.CLAUDE_CODE_MAX_RETRIES).toBe("9");
});

test("the user's inline opencode config is kept, but cannot loosen the reader", () => {
  const own = { model: "a/b", agent: { mine: {}, "adversarial-reader": { permission: "allow" } } };
  const { env } = invoke("opencode", { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(own, null, 2) } });
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toMatchObject({
    model: "a/b",
    agent: { mine: {}, "adversarial-reader": { permission: { "*": "deny" } } },
  });
});

test("an inline opencode config that cannot be read is refused, not dropped", () => {
  expect(() => invoke("opencode", { env: { OPENCODE_CONFIG_CONTENT: "{ // mine\n}" } })).toThrow(
    /OPENCODE_CONFIG_CONTENT/,
  );
});

import { expect, test, vi } from "vitest";
import { Runner } from "../../src/runner/index.js";

// A real PID namespace needs privileges, so only the one answer that reveals it is replaced.
vi.mock("node:fs", async (original) => ({ ...(await original()), readlinkSync: () => String(process.pid + 1) }));

test("nothing runs where /proc lists another namespace's processes", async () => {
  const error = { code: "io-failed", message: expect.stringContaining("PID namespace") };
  await expect(new Runner().run("true")).rejects.toMatchObject(error);
});

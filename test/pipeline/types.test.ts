import { execa } from "execa";
import { expect, test } from "vitest";

test("types are inferred, and a wrong role name, a wrong input and a value that is not JSON do not compile", async () => {
  const { exitCode, stdout } = await execa("tsc", ["-p", "test/pipeline"], { preferLocal: true, reject: false });
  expect(stdout).toBe("");
  expect(exitCode).toBe(0);
});

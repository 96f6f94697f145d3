import { defineConfig } from "vitest/config";
import { shared } from "../../vitest.config.js";

export default defineConfig({
  ...shared,
  test: { ...shared.test, include: ["test/projects/*.test.ts"], testTimeout: 300_000 },
});

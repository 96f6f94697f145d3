import { defineConfig } from "vitest/config";
import { shared } from "../../vitest.config.js";

export default defineConfig({
  ...shared,
  // Each file has a server and workers of its own, which is enough for a small machine.
  test: { ...shared.test, include: ["test/temporal/**/*.test.ts"], fileParallelism: false, testTimeout: 240_000 },
});

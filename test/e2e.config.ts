import { defineConfig } from "vitest/config";
import { END_TO_END, shared } from "../vitest.config.js";

export default defineConfig({
  ...shared,
  test: { ...shared.test, include: END_TO_END, testTimeout: 300_000, maxWorkers: 2 },
});

import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const src = fileURLToPath(new URL("src", import.meta.url));

export const shared = {
  resolve: {
    alias: [
      { find: /^adversarial-kit$/, replacement: `${src}/index.ts` },
      { find: /^adversarial-kit\/(\w+)$/, replacement: `${src}/$1/index.ts` },
    ],
  },
  test: { setupFiles: ["test/helpers/isolate.ts"], testTimeout: 120_000, hookTimeout: 120_000 },
};

export default defineConfig({
  ...shared,
  test: {
    ...shared.test,
    include: ["test/**/*.test.ts"],
    // The tests mostly wait for git and other processes, and the default leaves a small machine one worker.
    maxWorkers: availableParallelism() + 1,
    // Each of these has a script of its own, because it installs programs or takes minutes.
    exclude: ["test/{agents,temporal,bench,crash,package,browser,projects}/**", "**/node_modules/**", "**/fixtures/**"],
  },
});

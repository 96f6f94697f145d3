import { defineConfig } from "tsup";

const library = {
  index: "src/index.ts",
  skills: "src/skills/index.ts",
  testing: "src/testing/index.ts",
  temporal: "src/temporal/index.ts",
};

export default defineConfig({
  entry: { ...library, bin: "src/cli/bin.ts" },
  dts: { entry: library },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
});

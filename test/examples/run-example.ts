import { fileURLToPath } from "node:url";
import { execa } from "execa";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Runs an example as a user does, with tsx. */
export function runExample(file, args = [], { env, ...options } = {}) {
  return execa(
    process.execPath,
    ["--import", inProject("node_modules/tsx/dist/loader.mjs"), inProject(`examples/${file}`), ...args],
    {
      env: { TSX_TSCONFIG_PATH: inProject("tsconfig.json"), ...env },
      reject: false,
      ...options,
    },
  );
}

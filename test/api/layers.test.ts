import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

const SRC = join(import.meta.dirname, "../../src");

/** A folder may import those before it. */
const ORDER = [
  "base",
  "runner",
  "json",
  "git",
  "snapshot",
  "providers",
  "verifier",
  "gates",
  "review",
  "pipeline",
  "engine",
  "report",
  "index.js",
  "skills",
  "testing",
  "temporal",
  "cli",
];

const imports = readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [...readFileSync(join(SRC, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, path]) => {
      const target = relative(SRC, join(SRC, dirname(file), path));
      return { file, target, from: file.replace(/\.ts$/, ".js").split("/")[0], to: target.split("/")[0] };
    }),
  )
  .filter(({ from, to }) => from !== to);

test("folders import one way only", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => !ORDER.slice(0, Math.max(0, ORDER.indexOf(from))).includes(to))).toEqual([]);
});

test("a folder is entered through its index", () => {
  expect(imports.filter(({ target, to }) => to !== "base" && !/^(\w+\/)?index\.js$/.test(target))).toEqual([]);
});

test("skills use public names only", () => {
  expect(imports.filter(({ from, to }) => from === "skills" && to !== "index.js")).toEqual([]);
});

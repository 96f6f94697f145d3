import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ProviderRegistry } from "adversarial-kit";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { writeFiles } from "../helpers/repo.js";

const ROOT = join(import.meta.dirname, "../..");
const pages = [
  "README.md",
  "examples/README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");

const samplesIn = (language) =>
  pages.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`^(\`{3,})(?:${language})\\n([\\s\\S]*?)^\\1$`, "gm"))].map(
      ([, , code], index) => ({ page, index, code }),
    ),
  );

test("every TypeScript sample compiles as a module of its own", async () => {
  // Inside the project, so that the samples find its dependencies.
  mkdirSync(join(ROOT, ".cache"), { recursive: true });
  const dir = mkdtempSync(join(ROOT, ".cache/samples-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const samples = samplesIn("ts|typescript|js");
  expect(samples.length).toBeGreaterThan(20);
  const compilerOptions = { noUnusedLocals: false, noUnusedParameters: false, moduleDetection: "force" };
  writeFiles(dir, {
    ...Object.fromEntries(samples.map(({ page, index, code }) => [`${page.replace("/", "-")}-${index + 1}.ts`, code])),
    "tsconfig.json": JSON.stringify({ extends: "../../tsconfig.json", compilerOptions, include: ["*.ts"] }),
  });
  expect((await execa("tsc", ["-p", dir], { preferLocal: true, reject: false })).stdout).toBe("");
});

test("every YAML sample parses, and every provider config among them loads", () => {
  const configs = samplesIn("yaml")
    .map(({ code }) => parse(code))
    .filter((value) => value.providers || value.roles || value.defaults);
  expect(configs.length).toBeGreaterThan(2);
  for (const config of configs) expect(() => ProviderRegistry.from(config), JSON.stringify(config)).not.toThrow();
});

test("every link between pages leads to a page and a heading that exist", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  expect(pages.filter((page) => page.startsWith("docs/") && !read("README.md").includes(`(${page})`))).toEqual([]);
});

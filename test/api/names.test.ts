// Every name in names.txt is kept for good. A line may be added (vitest -u), and never removed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import ts from "typescript";
import { expect, test } from "vitest";
import { defineCommands } from "../../src/cli/flags/define.js";

const ROOT = join(import.meta.dirname, "../..");
const SRC = join(ROOT, "src");
const ENTRIES = ["", "/skills", "/testing", "/temporal"];

const { options } = ts.convertCompilerOptionsFromJson(
  JSON.parse(readFileSync(join(ROOT, "tsconfig.json"), "utf8")).compilerOptions,
  ROOT,
);
const fileOf = (entry) => join(SRC, entry, "index.ts");
const program = ts.createProgram(ENTRIES.map(fileOf), options);
const checker = program.getTypeChecker();

const exported = ENTRIES.flatMap((entry) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry)))).map((alias) => ({
    name: `adversarial-kit${entry} ${alias.name}`,
    symbol: checker.getAliasedSymbol(alias),
  })),
);

const variantsOf = (type) => (type.isUnion() ? type.types : [type]);
const wordsOf = (type) =>
  variantsOf(type).flatMap((variant) => (variant.isStringLiteral() ? `"${variant.value}"` : []));

const isPublic = (member) =>
  !/^[#~_]|^prototype$/.test(member.name) &&
  !member.getJsDocTags().some(({ name }) => name === "internal") &&
  (member.declarations ?? []).every((declaration) => declaration.getSourceFile().fileName.startsWith(SRC));

/** A type's words, its members, and the words that each member may be. */
function partsOf(type) {
  const members = variantsOf(type).flatMap((variant) => variant.getProperties().filter(isPublic));
  return [
    ...wordsOf(type),
    ...members.flatMap((member) => [
      `.${member.name}`,
      ...wordsOf(checker.getTypeOfSymbol(member)).map((word) => `.${member.name} ${word}`),
    ]),
  ];
}

function linesOf({ name, symbol }) {
  const types = [
    symbol.flags & ts.SymbolFlags.Type && checker.getDeclaredTypeOfSymbol(symbol),
    symbol.flags & ts.SymbolFlags.Value && checker.getTypeOfSymbol(symbol),
  ];
  return [
    name,
    ...types
      .filter(Boolean)
      .flatMap(partsOf)
      .map((part) => `${name} ${part}`),
  ];
}

function flagsOf(command, path) {
  return [
    path,
    ...command.options.map(({ long }) => `${path} ${long}`),
    ...command.commands.flatMap((inner) => flagsOf(inner, `${path} ${inner.name()}`)),
  ];
}

const cli = new Command();
defineCommands(cli, { stdout: {} }, () => {});
const names = [...new Set([...exported.flatMap(linesOf), ...flagsOf(cli, "$")])].sort();
const under = (prefix) =>
  names.flatMap((line) => (line.startsWith(prefix) ? line.slice(prefix.length).replaceAll('"', "") : []));

test("the exports, their members, the events, the error codes and the flags are as listed", async () => {
  await expect(`${names.join("\n")}\n`).toMatchFileSnapshot("names.txt");
});

test("every export has TSDoc", () => {
  const bare = exported.filter(({ symbol }) => symbol.getDocumentationComment(checker).length === 0);
  expect(bare.map(({ name }) => name)).toEqual([]);
});

test.each([
  ["error code", "runs.md", under("adversarial-kit ErrorCode ")],
  ["event", "runs.md", under("adversarial-kit RunEvent .type ")],
  ["flag", "cli.md", names.flatMap((line) => /^\$.* (--(?!no-).*)/.exec(line)?.[1] ?? [])],
])("every %s is in docs/%s", (_, page, words) => {
  const text = readFileSync(join(ROOT, "docs", page), "utf8").replaceAll("--no-", "--");
  expect(words.length).toBeGreaterThan(10);
  expect([...new Set(words)].filter((word) => !new RegExp(`(?<![\\w-])${word}(?![\\w-])`).test(text))).toEqual([]);
});

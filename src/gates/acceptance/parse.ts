import { AdversarialError, messageOf } from "../../base/errors.js";
import { suggest } from "../../base/suggest.js";
import { oneLine } from "../../base/text.js";
import { findBlocks, specError } from "./blocks.js";
import { type Entry, readEntries } from "./entries.js";

/** Text or a regular expression that must, or must not, be found. */
export type AcceptancePattern = { pattern: string; regex: boolean; expected: boolean };

/** One check of a spec. `line` is where the spec states it. */
export type AcceptanceCheck = { line: number; name?: string } & (
  | { kind: "run"; command: string; exitCode: number; patterns: AcceptancePattern[] }
  | { kind: "file"; paths: string[]; patterns: AcceptancePattern[] }
  | { kind: "unchanged"; paths: string[] }
);

const MAX_BLOCK = 200_000;
const KINDS = ["run", "file", "unchanged"];
const PATTERNS = ["contains", "not-contains", "matches", "not-matches"];
const KEYS = [...KINDS, ...PATTERNS, "exit-code", "name"];
const SYNONYMS = new Map([
  ...["command", "cmd"].map((word) => [word, "run"] as const),
  ...["files", "path", "paths"].map((word) => [word, "file"] as const),
  ...["must-match", "match"].map((word) => [word, "matches"] as const),
  ...["must-not-match", "not-match"].map((word) => [word, "not-matches"] as const),
  ["must-contain", "contains"],
  ["must-not-contain", "not-contains"],
  ["exit", "exit-code"],
  ["description", "name"],
]);

function canonical(entry: Entry): Entry {
  const word = entry.key
    .trim()
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replace(/[\s_]+/g, "-")
    .toLowerCase();
  const key = SYNONYMS.get(word) ?? word;
  if (KEYS.includes(key)) return { ...entry, key };
  const hint = suggest(word, KEYS) || ` The keys are ${KEYS.join(", ")}.`;
  throw specError(entry.line, `a check has no key "${oneLine(entry.key, 60)}".${hint}`);
}

/** `/text/i` carries its flags. `^` and `$` always match at each line. */
export function toRegExp(pattern: string): RegExp {
  const [, source = pattern, flags = ""] = /^\/(.+)\/([gimsu]*)$/s.exec(pattern) ?? [];
  return new RegExp(source, `${flags.replace(/[gm]/g, "")}m`);
}

function toPatterns({ key, values, line }: Entry): AcceptancePattern[] {
  return values.map((pattern) => {
    const regex = key.endsWith("matches");
    try {
      if (regex) toRegExp(pattern);
    } catch (error) {
      throw specError(
        line,
        `${oneLine(messageOf(error))}. For plain text, use "${key.replace("matches", "contains")}".`,
      );
    }
    return { pattern, regex, expected: !key.startsWith("not-") };
  });
}

function toPaths({ values, line }: Entry): string[] {
  return values.map((value) => {
    const path = value.trim().replace(/\\(?=[\w*.])/g, "/");
    if (/^(\/|~\/|[a-z]:\/)/i.test(path))
      throw specError(line, `"${oneLine(value)}" must be a path from the project's folder.`);
    if (/,\s/.test(path)) throw specError(line, "write several paths as a list: [a, b].");
    return path;
  });
}

function toChecks(raw: Entry[]): AcceptanceCheck[] {
  const entries = raw.map(canonical);
  const [main, other] = entries.filter(({ key }) => KINDS.includes(key));
  if (!main) throw specError(entries[0]?.line ?? 1, 'a check needs "run", "file" or "unchanged".');
  if (other) throw specError(other.line, `"${other.key}" is a check of its own. Start it with "- ".`);
  const fits = { run: KEYS, file: [...PATTERNS, "name"] }[main.key] ?? ["name"];
  const stray = entries.find((entry) => entry !== main && !fits.includes(entry.key));
  if (stray) throw specError(stray.line, `"${stray.key}" does not go with "${main.key}".`);

  const name = entries.find(({ key }) => key === "name")?.values.join(" ");
  const common = { line: main.line, ...(name && { name }) };
  const patterns = entries.filter(({ key }) => PATTERNS.includes(key)).flatMap(toPatterns);
  if (main.key === "unchanged") return [{ ...common, kind: "unchanged", paths: toPaths(main) }];
  if (main.key === "file") return [{ ...common, kind: "file", paths: toPaths(main), patterns }];
  const exit = entries.find(({ key }) => key === "exit-code");
  const exitCode = /^\d+$/.test(exit?.values.join() ?? "0") ? Number(exit?.values[0] ?? 0) : Infinity;
  if (exit && exitCode > 255) throw specError(exit.line, '"exit-code" must be a number from 0 to 255.');
  return main.values.map((command) => ({ ...common, kind: "run", command, exitCode, patterns }));
}

/** The checks in a spec's fenced `acceptance` blocks. A malformed one throws `invalid-input`, naming its line. */
export function parseAcceptance(spec: string): AcceptanceCheck[] {
  if (typeof spec !== "string") throw new AdversarialError("invalid-argument", "The spec must be given as text.");
  return findBlocks(spec).flatMap((block) => {
    if (block.text.length > MAX_BLOCK)
      throw specError(block.line, `the block is over the limit of ${MAX_BLOCK} characters.`);
    return readEntries(block).flatMap(toChecks);
  });
}

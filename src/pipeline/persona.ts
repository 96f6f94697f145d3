import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { AdversarialError, messageOf } from "../base/errors.js";
import { isRecord } from "../base/json.js";
import { packageRoot } from "../base/package-root.js";
import { describeIssues } from "../base/schema.js";
import { suggest } from "../base/suggest.js";
import { readTextFile } from "../base/text.js";

/** Who an agent is asked to be: a persona's name, the URL of a persona's file, or the text itself. */
export type Persona = string | URL | { text: string };

/** A persona's file, read. */
export interface PersonaFile {
  name: string;
  description: string;
  text: string;
}

const MAX_BYTES = 100_000;
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/;

/** Reads a persona by name, from `dir` if it is there and else from the bundled ones, or by its file's URL. */
export async function loadPersona(persona: string | URL, options: { dir?: string } = {}): Promise<PersonaFile> {
  if (persona instanceof URL) return readPersona(fileURLToPath(persona));
  const dirs = [options.dir, join(packageRoot(), "personas")].filter((dir) => dir !== undefined);
  const known = (await Promise.all(dirs.map(personasIn))).flat();
  const found = known.find(({ name }) => name === persona.trim().toLowerCase());
  if (found) return readPersona(found.path);
  const hint =
    suggest(
      persona,
      known.map(({ name }) => name),
    ) || " For a persona written in place, use { text }.";
  throw new AdversarialError("invalid-input", `There is no persona "${persona.slice(0, 60)}".${hint}`);
}

async function personasIn(dir: string): Promise<{ name: string; path: string }[]> {
  const files = await readdir(dir).catch((cause) => {
    throw new AdversarialError("invalid-input", `The persona folder ${dir} cannot be read: ${messageOf(cause)}`, {
      cause,
    });
  });
  const markdown = files.filter((file) => /\.md$/i.test(file));
  return markdown.map((file) => ({ name: file.slice(0, -3).trim().toLowerCase(), path: join(dir, file) }));
}

async function readPersona(path: string): Promise<PersonaFile> {
  const refuse = (problem: string, cause?: unknown) =>
    new AdversarialError("invalid-input", `${path}: ${problem}`, { cause });
  const source = await readTextFile(path, "persona", MAX_BYTES);
  const [whole, header] = FRONT_MATTER.exec(source) ?? [];
  if (!whole) throw refuse('a persona starts with front matter: "name" and "description" between two --- lines.');
  const { parse } = await import("yaml");
  let fields: unknown;
  try {
    // The empty line stands for the first ---, so that errors give the file's own line numbers.
    fields = parse(`\n${header}`, { logLevel: "error" });
  } catch (cause) {
    throw refuse(`the front matter is not YAML: ${messageOf(cause)}`, cause);
  }
  const entries = Object.entries(isRecord(fields) ? fields : {}).map(([key, value]) => [key.toLowerCase(), value]);
  const filled = z.string().trim().min(1);
  const parsed = z.object({ name: filled, description: filled }).safeParse(Object.fromEntries(entries));
  if (!parsed.success) throw refuse(`the front matter is incomplete: ${describeIssues(parsed.error.issues)}`);
  const text = source
    .slice(whole.length)
    .replace(/[ \t]+$/gm, "")
    .trim();
  if (!text) throw refuse("the persona has no text after its front matter.");
  return { ...parsed.data, text };
}

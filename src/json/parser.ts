import { isDeepStrictEqual } from "node:util";
import type { Json } from "../base/json.js";
import type { Cursor } from "./cursor.js";
import { readScalar } from "./scalars.js";
import { opensString, readString, type StringUse } from "./strings.js";

// Repair libraries aim to always give a value: they close brackets, drop "..." and backslashes, and quote stray words.
// This parser mends only what has one reading, and also tells where a value ends inside prose.

export const MAX_DEPTH = 256;
export const TOO_DEEP = `it is nested more than ${MAX_DEPTH} levels deep`;

const SPACE = /[ \t\r\n]+/y;
const ODD_SPACE = /[\s\u200B]+/y;
const COMMENT = /(?:\/\/|#(?= ))[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|\/$/y;
const HIDES_DATA =
  /\.\.\.|…|["'][ \t]*:|\b(?:omitted|elided|truncated|remaining|etc|\d+ (?:more|others?)|rest of|and so on|more \w+ (?:here|follow))\b/i;
const BARE_KEY = /[\p{L}_$][\p{L}\p{N}_$-]{0,200}/uy;

function skipSpace(cursor: Cursor): void {
  for (;;) {
    const char = cursor.char ?? "x";
    if (char === " ") {
      cursor.at++;
      continue;
    }
    if (char > " " && char < "\u00A0" && char !== "/" && char !== "#") return;
    if (cursor.take(SPACE)) continue;
    if (cursor.take(ODD_SPACE)) {
      cursor.repaired("removed unusual white space");
      continue;
    }
    const comment = cursor.take(COMMENT);
    if (comment === undefined) return;
    if (HIDES_DATA.test(comment)) cursor.fail("a comment stands in for data");
    cursor.repaired("removed comments");
  }
}

/** Reads from an opening bracket to `closer`, with `readItem` for each item. Gives whether all went well. */
function readItems(cursor: Cursor, closer: string, readItem: () => unknown): boolean {
  cursor.at++;
  skipSpace(cursor);
  while (cursor.char !== closer) {
    if (readItem() === undefined) return false;
    const itemEnd = cursor.at;
    skipSpace(cursor);
    if (cursor.char === ",") {
      cursor.committed = true;
      cursor.at++;
      skipSpace(cursor);
      if (cursor.char === closer) cursor.repaired("removed trailing commas");
    } else if (cursor.char !== closer) {
      // Only between properties or objects: two strings on two lines may be one string, as in Python.
      const next = closer === "}" ? '"' : "{";
      if (cursor.char !== next || !cursor.text.slice(itemEnd, cursor.at).includes("\n")) {
        return cursor.fail(`"," or "${closer}" was expected`) ?? false;
      }
      cursor.repaired("added a missing comma at the end of a line");
    }
  }
  cursor.at++;
  return cursor.problem === "";
}

function readKey(cursor: Cursor): string | undefined {
  const quoted = opensString(cursor.char);
  cursor.committed ||= cursor.char === '"' || cursor.text.startsWith('\\"', cursor.at);
  const key = quoted ? readString(cursor, "key") : cursor.take(BARE_KEY);
  if (key === undefined) return cursor.fail("a key was expected");
  skipSpace(cursor);
  if (cursor.char !== ":") return cursor.fail('":" was expected');
  if (!quoted) cursor.repaired("quoted bare keys");
  cursor.committed = true;
  cursor.at++;
  skipSpace(cursor);
  return key;
}

function readObject(cursor: Cursor, depth: number): Json | undefined {
  const object: Record<string, Json> = {};
  const complete = readItems(cursor, "}", () => {
    const key = readKey(cursor);
    const value = key === undefined ? undefined : readValue(cursor, depth + 1, "property");
    if (key === undefined || value === undefined) return undefined;
    if (!(key in object)) {
      object[key] = value;
    } else if (Object.hasOwn(object, key)) {
      if (!isDeepStrictEqual(object[key], value)) return cursor.fail(`the key "${key.slice(0, 60)}" has two values`);
      cursor.repaired("removed a key that was repeated with the same value");
    } else {
      // Assigning to __proto__ would set the prototype. JSON.parse makes it an own property, too.
      Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
    }
    return value;
  });
  return complete ? object : undefined;
}

function readArray(cursor: Cursor, depth: number): Json | undefined {
  const array: Json[] = [];
  const complete = readItems(cursor, "]", () => {
    const value = readValue(cursor, depth + 1, "element");
    if (value !== undefined) array.push(value);
    cursor.committed ||= typeof value === "object";
    return value;
  });
  return complete ? array : undefined;
}

/** Reads one value. On failure the cursor holds the problem and the place. */
export function readValue(cursor: Cursor, depth = 1, use: StringUse = "key"): Json | undefined {
  const { char } = cursor;
  if (char !== "{" && char !== "[") return opensString(char) ? readString(cursor, use) : readScalar(cursor);
  if (depth > MAX_DEPTH) return cursor.fail(TOO_DEEP);
  return char === "{" ? readObject(cursor, depth) : readArray(cursor, depth);
}

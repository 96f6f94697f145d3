import { type Cursor, matchEnd } from "./cursor.js";

/** A key is read strictly. An element gets less slack than a property, since a comma after it may start another. */
export type StringUse = "key" | "property" | "element";

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "“": "”", "”": "”", "„": "“", "‘": "’" };
const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "\\": "\\", "/": "/", '"': '"' };

const ORDINARY = /[^"'“”’\\\p{Cc}]+/uy;
// Most strings. What follows the closing quote shows that it is the string's end.
const PLAIN = /"[^"\\\p{Cc}]{1,200}"(?=[,:\]}])/uy;
const HEX = /u[\da-fA-F]{4}/y;
const APOSTROPHE = /(?<=\p{L})['’](?=\p{L})/uy;
// Valid JSON never has one of these first characters after a string, so this cannot change how valid JSON reads.
const QUOTED_WORDS = /(?<=[\s(=`"])"[^\s,:\]}"][^"\n\\{}[\]]{0,200}(?<![\s,:])"(?!\s*[:\]}])/y;
const NEXT_KEY = /\s*,\s*(?:"[^"\n]{0,200}"\s*:|[\]}])/y;
const COMMA = /\s*,/y;

export const opensString = (char: string | undefined): boolean =>
  char === '"' || char === "'" || (char !== undefined && char > "~" && char in CLOSERS);

/** The end of `"these words"` inside a string, where the second quote cannot be the string's own end. */
function quotedWordsEnd({ text, at }: Cursor, use: StringUse): number {
  const end = use === "key" ? -1 : matchEnd(QUOTED_WORDS, text, at);
  return end >= 0 && matchEnd(use === "element" ? COMMA : NEXT_KEY, text, end) < 0 ? end : -1;
}

function readEscape(cursor: Cursor, closer: string): { text: string; known: boolean } {
  cursor.at++;
  const hex = cursor.take(HEX);
  if (hex) return { text: String.fromCharCode(Number.parseInt(hex.slice(1), 16)), known: true };
  const char = cursor.char ?? "";
  const text = char === "'" || char === closer[0] ? char : ESCAPES[char];
  if (text === undefined) return { text: "\\", known: false };
  if (char === "'" && closer !== "'") cursor.repaired("removed a backslash before an apostrophe");
  cursor.at++;
  return { text, known: true };
}

export function readString(cursor: Cursor, use: StringUse): string | undefined {
  const { text } = cursor;
  const plain = cursor.take(PLAIN);
  if (plain !== undefined) return plain.slice(1, -1);
  const quote = cursor.char ?? "";
  const triple = text.startsWith('"""', cursor.at) || text.startsWith("'''", cursor.at);
  const closer = triple ? quote.repeat(3) : (CLOSERS[quote] ?? quote);
  if (closer !== '"') cursor.repaired("replaced other quotation marks with double quotes");
  cursor.at += closer.length;
  let value = "";
  let nested = 0;
  let literalBackslash = false;
  let escapingBackslash = false;
  for (;;) {
    value += cursor.take(ORDINARY) ?? "";
    const { char, at } = cursor;
    if (char === undefined) return cursor.failAtEnd();
    if (char === "\\") {
      const escaped = readEscape(cursor, closer);
      // In Python and JavaScript these are escapes too; in a path they are not.
      const foreign = !escaped.known && closer !== '"' && /[xU0-7]/.test(cursor.char ?? "");
      literalBackslash ||= !escaped.known;
      escapingBackslash ||= foreign || (escaped.known && escaped.text !== '"' && escaped.text !== "'");
      value += escaped.text;
      continue;
    }
    let end = at + 1;
    if (text.startsWith(closer, at) && nested === 0) {
      end = closer === '"' ? quotedWordsEnd(cursor, use) : matchEnd(APOSTROPHE, text, at);
      if (end < 0) break;
      cursor.repaired("escaped quotation marks inside a string");
    } else if (closer === "”" && (char === "“" || char === "”")) {
      nested += char === "“" ? 1 : -1;
    } else if (char < " ") {
      if (use === "key") return cursor.fail("a key is not closed");
      cursor.repaired("escaped line breaks or control characters inside a string");
    }
    if (!text.startsWith("\r\n", at)) value += text.slice(at, end);
    cursor.at = end;
  }
  // In "src\utils\new.ts", nothing tells whether \n is a line break.
  if (literalBackslash && escapingBackslash) return cursor.fail("a string has a backslash that is not doubled");
  if (literalBackslash) cursor.repaired("doubled a backslash that escaped nothing");
  cursor.at += closer.length;
  return value;
}

import { createReadStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { AdversarialError, errnoOf, messageOf } from "./errors.js";

const MAX_TEXT_FILE_BYTES = 16 * 1024 * 1024;

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (bytes[0] !== 0 && bytes[1] === 0 && bytes[3] === 0) return "utf-16le";
  if (bytes[0] === 0 && bytes[1] !== 0 && bytes[2] === 0) return "utf-16be";
  return "utf-8";
}

/** Text as people save it (BOM, UTF-16, Windows-1252, CRLF) read as clean text with `\n` line ends. */
export function decodeText(bytes: Uint8Array): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  return text.replace(/^\uFEFF+/, "").replace(/\r+\n|\r/g, "\n");
}

/**
 * Reads a file as people save it (BOM, UTF-16, CRLF) as clean text. `what` says what it is in errors, such as "spec".
 * The default limit is 16 MiB.
 */
export async function readTextFile(path: string, what = "file", maxBytes = MAX_TEXT_FILE_BYTES): Promise<string> {
  let bytes: Buffer;
  try {
    // By reading, not by its size: a pipe has none.
    bytes = Buffer.concat(await createReadStream(path, { end: maxBytes }).toArray());
  } catch (cause) {
    const known: Record<string, string> = { ENOENT: "does not exist", EISDIR: "is a folder, not a file" };
    const problem = known[errnoOf(cause) ?? ""] ?? `cannot be read: ${messageOf(cause)}`;
    throw new AdversarialError("invalid-input", `The ${what} ${path} ${problem}.`, { cause });
  }
  if (bytes.length > maxBytes)
    throw new AdversarialError("too-large", `The ${what} ${path} is over the limit of ${maxBytes} bytes.`);
  const text = decodeText(bytes);
  if (text.includes("\0")) throw new AdversarialError("invalid-input", `The ${what} ${path} is not a text file.`);
  return text;
}

/** Makes a worker's text safe to print: no escape sequences, direction overrides or control characters but `\n` and `\t`. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "");
}

/** Plain text on one line of at most `max` characters. */
export function oneLine(text: string, max = 200): string {
  const line = plainText(text).replace(/\s+/g, " ").trim();
  return line.length > max ? `${line.slice(0, max - 1)}…` : line;
}

/** `1 test`, `2 tests`. */
export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

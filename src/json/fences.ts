import { matchEnd, matchFrom } from "./cursor.js";

const DATA = /^(?:json\w*|text|txt|plain|plaintext|markdown|md|output|answer|result|response|)$/;
const SAME_LINE = /[^\n`~]*(?=```|~~~)/y;
const QUOTATION = /^(?:diff|patch|udiff|think|thinking|thought|reasoning)$/;
const LITERAL_START =
  /\s*(?:(?:\/\/|#)[^\n]*\n\s*){0,20}(?:(?:(?:const|let|var) )?\w+(?:: ?[\w[\]<>]+)? ?= ?)?(?=[{[])/y;

/** Whether a fence in this language holds data, as opposed to a program or a quotation. */
export const holdsData = (language: string): boolean => DATA.test(language);

/** Where the line that closes a fence starts and ends. A line of a diff, which starts with one space, closes nothing. */
export function closingFence(text: string, marker: string, from: number, language: string) {
  const before = QUOTATION.test(language) ? "\\n(?:[ \\t]{2,12})?" : "(?:\\n[ \\t]{0,12}|(?<=[}\\];]))";
  const run = `${marker[0]}{${marker.length},}`;
  const onSameLine = matchFrom(SAME_LINE, text, from);
  const found = matchFrom(new RegExp(onSameLine ? run : `${before}${run}(?=[ \\t\\r]*(?:\\n|$))`, "g"), text, from);
  return found ? { start: found.index, end: found.index + found[0].length } : undefined;
}

/** Where the literal starts in a program that may be nothing else, such as `review = {…}`; -1 in any other. */
export function literalStart(text: string, from: number, language: string): number {
  return QUOTATION.test(language) ? -1 : matchEnd(LITERAL_START, text, from);
}

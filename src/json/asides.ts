import { matchEnd, matchFrom } from "./cursor.js";
import { startsLine } from "./piece.js";

export const REASONING_TAGS = "think|thinking|thoughts?|reasoning|reflection|scratchpad|scratch_pad|analysis";
export const QUOTING_TAGS = "blockquote|quote|examples?|diff|tool_result|tool_response|function_results?";

const ANALYSIS_CHANNEL = "<|channel|>analysis";
const AFTER_QUOTE_MARK = /(?<=[`"'])/y;
const MID_SENTENCE =
  /(?<=\b(?:an?|the|lone|stray) )|(?<=\w )[^>]*>(?: (?:tags?|blocks?|elements?|sections?|and|or|is)\b|[,.;])|(?<=\w )<\/\w+> [a-z]/y;
// The other names are also ordinary words: Promise<Diff>, "run it on <example>".
const TYPE_ARGUMENT = /(?<=\w)<(?!\/|think)/iy;
const QUOTING_TAG = new RegExp(`^<(?:${QUOTING_TAGS})\\b`, "i");
const INSIDE_STRING = /(?<=":[ ]?"[^"\n]{0,300})/y;

/** Whether the tag at `at` is only spoken of: "it strips `<think>` tags". */
export function isMention(text: string, at: number): boolean {
  if (QUOTING_TAG.test(text.slice(at, at + 30))) return !startsLine(text, at);
  return [AFTER_QUOTE_MARK, MID_SENTENCE, TYPE_ARGUMENT, INSIDE_STRING].some(
    (pattern) => matchEnd(pattern, text, at) >= 0,
  );
}

/** The end of the element that `tag` opens, or -1 if it is never closed. */
export function elementEnd(text: string, tag: string, from: number): number {
  if (tag === ANALYSIS_CHANNEL) return matchEnd(/<\|end\|>/g, text, from);
  const name = /\w+/.exec(tag)?.[0];
  const tags = new RegExp(`[<[◁](/?)${name}[>\\]▷]`, "gi");
  let depth = 1;
  for (let found = matchFrom(tags, text, from); found; found = tags.exec(text)) {
    const quoted = text[found.index - 1] === "`" && text[tags.lastIndex] === "`";
    if (quoted || matchEnd(INSIDE_STRING, text, found.index) >= 0) continue;
    if (found[1]) depth--;
    else if (!isMention(text, found.index)) depth++;
    if (depth === 0) return tags.lastIndex;
  }
  return -1;
}

const AFTER_HUNK = /\n(?![ +\\-]|@@|\r?\n[ +-])/g;
const LINE_END = /\n/g;

function endAt(pattern: RegExp, text: string, from: number): number {
  return matchFrom(pattern, text, from)?.index ?? text.length;
}

export const hunkEnd = (text: string, from: number): number => endAt(AFTER_HUNK, text, from);
export const lineEnd = (text: string, from: number): number => endAt(LINE_END, text, from);

import { config } from "./config.js";
import { sentencesOf, squeeze } from "./words.js";

/** A piece of a document that can be quoted alone: a few sentences, a list item, a table's row or a short listing. */
export interface Passage {
  source: string;
  /** The headings above it and, for a row, its table's header. */
  section: string;
  text: string;
}

const FENCED = /^[ \t]*(`{3,}|~{3,}).*\n([\s\S]*?)^[ \t]*\1[ \t]*$/m;
const STARTS_A_BLOCK = /\n\s*\n|\n(?=[ \t]*(?:[-*+] |\d+[.)] |\||#{1,6} ))|(?<=^#{1,6} .*)\n/m;
const TABLE_RULE = /^\|[-:| ]+$/;

/** Whole sentences, as many at a time as fit in a quotation. */
function windowsOf(paragraph: string): string[] {
  const windows: string[] = [];
  for (const sentence of sentencesOf(paragraph)) {
    const joined = `${windows.at(-1)} ${sentence}`;
    if (windows.length > 0 && joined.length <= config.search.maxQuoteLength) windows[windows.length - 1] = joined;
    else windows.push(sentence);
  }
  return windows;
}

export function passagesOf(source: string, document: string): Passage[] {
  const passages: Passage[] = [];
  const headings: string[] = [];
  const add = (text: string, header?: string) =>
    passages.push({ source, section: [...headings, header].filter(Boolean).join(" > "), text });

  // Splitting on two groups gives prose, fence, listing, prose, and so on.
  for (const [index, part] of document.split(FENCED).entries()) {
    if (index % 3 === 2 && part.length <= config.search.maxQuoteLength) add(part.trim());
    if (index % 3 !== 0) continue;
    const blocks = part.split(STARTS_A_BLOCK).map(squeeze).filter(Boolean);
    let header = "";
    for (const [at, block] of blocks.entries()) {
      const level = /^#{1,6}(?= )/.exec(block)?.[0].length;
      if (level) {
        headings.length = level - 1;
        headings.push(block.slice(level + 1));
      } else if (TABLE_RULE.test(blocks[at + 1] ?? "")) header = block;
      else if (TABLE_RULE.test(block)) continue;
      else if (block.startsWith("|")) add(block, header);
      else for (const text of windowsOf(block.replace(/^([-*+>]|\d+[.)]) /, ""))) add(text);
    }
  }
  return passages;
}

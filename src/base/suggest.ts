import { createRequire } from "node:module";

/** ` Did you mean "claude"?` when one of the known names is close, else nothing. */
export function suggest(name: string, known: Iterable<string>): string {
  const { distance }: typeof import("fastest-levenshtein") = createRequire(import.meta.url)("fastest-levenshtein");
  const ranked = [...known].map((word) => ({ word, edits: distance(name.toLowerCase(), word.toLowerCase()) }));
  const [best] = ranked.sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, name.length / 3) ? ` Did you mean "${best.word}"?` : "";
}

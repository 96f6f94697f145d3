export const squeeze = (text: string): string => text.replace(/\s+/g, "");

/** The lines on which a quote starts in a text, white space aside. */
function startLines(text: string, quote: string): number[] {
  const needle = squeeze(quote);
  const lines = text.split("\n").map(squeeze);
  const haystack = lines.join("");
  const found: number[] = [];
  let end = 0;
  let at = needle ? haystack.indexOf(needle) : -1;
  for (const [index, line] of lines.entries()) {
    end += line.length;
    if (at === -1) break;
    if (at >= end) continue;
    found.push(index + 1);
    at = haystack.indexOf(needle, end);
  }
  return found;
}

export const unfenced = (quote: string): string => quote.replace(/^\s*```\w*|```\s*$|^`|`$/g, "");

/** A quote without what reviewers put around code: fences, backticks, diff signs and ellipses. */
export function piecesOf(quote: string): string[] {
  return unfenced(quote)
    .split(/\n|\.\.\.|…/)
    .map((piece) => piece.replace(/^[+-]/, ""))
    .filter((piece) => squeeze(piece) !== "");
}

/** Where a quote stands in one of a file's versions: the line nearest to the stated one. */
export function locateQuote(versions: readonly string[], quote: string, statedLine = 1): number | undefined {
  const nearest = (part: string): number | undefined => {
    const lines = versions.map((text) => startLines(text, part)).find((found) => found.length > 0);
    return lines?.reduce((best, line) => (Math.abs(line - statedLine) < Math.abs(best - statedLine) ? line : best));
  };
  const whole = nearest(quote);
  if (whole !== undefined) return whole;
  const pieces = piecesOf(quote).map(nearest);
  return pieces.includes(undefined) ? undefined : pieces[0];
}

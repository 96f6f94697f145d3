import type { Assessment } from "adversarial-kit";
import type { Summary } from "../messages.js";

/** A stretch of a summary, with the findings that are cited right after it. */
export interface Claim {
  text: string;
  quotations: string[];
  cites: number[];
}

// Quotations are matched too, so that a "[1]" inside one is not taken for a citation.
const QUOTATION_OR_CITATION = /“((?:[^“”]|“[^“”]*”)+)”|"([^"]+)"|((?:\[\d+(?:, *\d+)*\] ?)+)/g;

function claimsIn(text: string): Claim[] {
  const claims: Claim[] = [];
  let start = 0;
  let quotations: string[] = [];
  for (const { 0: whole, 1: curly, 2: straight, 3: citation, index } of text.matchAll(QUOTATION_OR_CITATION)) {
    if (citation === undefined) {
      quotations.push(curly ?? straight ?? "");
      continue;
    }
    claims.push({ text: text.slice(start, index), quotations, cites: (citation.match(/\d+/g) ?? []).map(Number) });
    start = index + whole.length;
    quotations = [];
  }
  return [...claims, { text: text.slice(start), quotations, cites: [] }];
}

export const claimsOf = ({ narrative, highlights }: Summary): Claim[] => [narrative, ...highlights].flatMap(claimsIn);

/** Each item is a problem, or `false` for something that was checked and holds. One problem fails the check. */
export function assess(items: (string | false)[], allIsWell: string): Assessment {
  const problems = items.filter((item) => item !== false);
  const score = items.length === 0 ? 1 : 1 - problems.length / items.length;
  return { score, passed: problems.length === 0, reasoning: problems.join(" ") || allIsWell };
}

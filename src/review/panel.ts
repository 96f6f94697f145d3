import type { CheckedClaim } from "./finding.js";
import { squeeze } from "./quote.js";
import { isAtLeast, type Review, type Ruling, type Verification } from "./schemas.js";

const SAME_WORDS = 0.6;

function sharedWords(a: string, b: string): number {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared / (first.size + second.size - shared);
}

function isDuplicate(a: CheckedClaim, b: CheckedClaim): boolean {
  const sameSeat = a.raisedBy.some(({ seat }) => b.raisedBy.some((other) => other.seat === seat));
  if (sameSeat || a.file !== b.file || a.unsupported !== b.unsupported) return false;
  if (a.repro && b.repro && a.repro.content !== b.repro.content) return false;
  if (a.file && a.line && b.line) return a.line === b.line;
  return (!!a.quote && squeeze(a.quote) === squeeze(b.quote ?? "")) || sharedWords(a.summary, b.summary) >= SAME_WORDS;
}

/** Two faults can share a line, so the second reviewer's words are kept. */
function combine(a: CheckedClaim, b: CheckedClaim): CheckedClaim {
  const [graver, other] = isAtLeast(a.severity, b.severity) ? [a, b] : [b, a];
  const also = other.summary === graver.summary ? undefined : `Also raised as: ${other.summary}`;
  const evidence = [...new Set([graver.evidence, also, other.evidence])].filter(Boolean).join("\n");
  const stated = Object.entries(graver).filter(([, value]) => value !== undefined);
  const merged = { ...other, ...Object.fromEntries(stated), raisedBy: [...a.raisedBy, ...b.raisedBy] };
  return evidence ? { ...merged, evidence } : merged;
}

/** Merges what different seats found at the same place. The gravest severity counts. */
export function mergeClaims(claims: readonly CheckedClaim[]): CheckedClaim[] {
  const merged: CheckedClaim[] = [];
  for (const claim of claims) {
    const twin = merged.find((earlier) => isDuplicate(earlier, claim));
    if (twin) merged[merged.indexOf(twin)] = combine(twin, claim);
    else merged.push(claim);
  }
  return merged;
}

/** The harshest verdict counts. */
export function mergeReviews(replies: readonly Review[]): Review {
  const said = new Set(replies.map(({ verdict }) => verdict));
  const verdict = said.has("REJECT") ? "REJECT" : said.has("REQUEST_CHANGES") ? "REQUEST_CHANGES" : "APPROVE";
  return { verdict, findings: replies.flatMap(({ findings }) => findings) };
}

/** The ledger lets any seat's "open" win. */
export function mergeVerifications(replies: readonly Verification[]): Verification {
  return {
    results: replies.flatMap(({ results }) => results),
    findings: replies.flatMap(({ findings }) => findings ?? []),
  };
}

/** The ledger lets any seat's "uphold" win. */
export function mergeRulings(replies: readonly Ruling[]): Ruling {
  const verdict = replies.every((reply) => reply.verdict === "APPROVE") ? "APPROVE" : "REJECT";
  return { verdict, decisions: replies.flatMap(({ decisions }) => decisions) };
}

import type { Assessment } from "adversarial-kit";
import { config } from "../config.js";
import type { Analysis, Point, Summary } from "../messages.js";
import { NEGATION, sentencesOf, shareIn, termsOf } from "../words.js";
import { assess, claimsOf } from "./claims.js";

/** Read from the words that a reader sees, not from what the writer says of itself. */
function stanceOf(narrative: string): Analysis["stance"] {
  const opening = narrative.replace(/[*_]/g, "").toLowerCase();
  if (opening.startsWith("it depends")) return "mixed";
  const word = /^(?:probably )?(yes|no)\s*[.,:;!—–]/.exec(opening)?.[1];
  return word === "yes" || word === "no" ? word : "neutral";
}

/** Whether a summary covers the key points, keeps the stance and acknowledges the risks. It compares words, not meaning. */
export function checkCoverage({ analysis, summary }: { analysis: Analysis; summary: Summary }): Assessment {
  const { minOverlap, sameWording } = config.verification;
  const claims = claimsOf(summary);
  const saidOf = ({ finding }: Point) => claims.filter(({ cites }) => cites.includes(finding)).map(({ text }) => text);

  const problemWith = (point: Point, kind: string, terms: string[]): string | false => {
    const said = saidOf(point);
    if (said.length === 0 || shareIn(said.join(" "), terms) < minOverlap)
      return `The ${kind} from [${point.finding}] is missing: ${point.text}`;
    const isReversed = (sentence: string) => {
      const echoes = said.flatMap(sentencesOf).filter((text) => shareIn(text, termsOf(sentence)) >= sameWording);
      return echoes.length > 0 && echoes.every((echo) => NEGATION.test(echo) !== NEGATION.test(sentence));
    };
    return sentencesOf(point.text).some(isReversed) && `The ${kind} from [${point.finding}] is reversed: ${point.text}`;
  };
  // A risk shares its subject with the key points, so only the words that it adds can show that it was mentioned.
  const keyTerms = new Set(analysis.keyPoints.flatMap(({ text }) => termsOf(text)));
  const ownTermsOf = ({ text }: Point) => {
    const own = termsOf(text).filter((term) => !keyTerms.has(term));
    return own.length > 0 ? own : termsOf(text);
  };

  const stance = stanceOf(summary.narrative);
  return assess(
    [
      stance !== analysis.stance && `The stance is "${analysis.stance}", but the summary's is "${stance}".`,
      ...analysis.keyPoints.map((point) => problemWith(point, "key point", termsOf(point.text))),
      ...analysis.risks.map((risk) => problemWith(risk, "risk", ownTermsOf(risk))),
    ],
    "The stance, every key point and every risk are in the summary.",
  );
}

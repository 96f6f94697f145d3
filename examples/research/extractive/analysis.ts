import { config } from "../config.js";
import { Analysis, type Finding, type Point } from "../messages.js";
import { NEGATION, sentencesOf, shareIn, topicOf } from "../words.js";

export interface Evidence {
  question: string;
  findings: Finding[];
}

const ASKS_YES_OR_NO = /^(is|are|was|were|do|does|did|can|could|will|would|should|must|may|has|have)\b(?!.*\bor\b)/i;
const CONDITION = /\b(if|unless|when|except|until|otherwise)\b/i;
const WARNING =
  /\b(cannot|unless|except|however|beware|warning|caution|risks?|unsafe|lost|loses?|deprecated|unsupported|not supported|does not|do not)\b/i;

/** Only a sentence that holds every word of the question gets a say. Its document's name counts as part of it. */
function votesOf({ source, quote }: Finding, topic: string[]): Analysis["stance"][] {
  return sentencesOf(quote)
    .filter((sentence) => shareIn(`${source} ${sentence}`, topic) === 1)
    .map((sentence) => {
      const onTopic = sentence.split(/[,;:]/).filter((clause) => shareIn(clause, topic) > 0);
      if (CONDITION.test(sentence) || onTopic.some((clause) => /\bonly\b/i.test(clause))) return "mixed";
      return onTopic.some((clause) => NEGATION.test(clause)) ? "no" : "yes";
    });
}

/** The best finding's word on a yes-or-no question, unless a sentence says the opposite: then one was likely misread. */
function stanceOn(question: string, ranked: Finding[]): Analysis["stance"] {
  if (!ASKS_YES_OR_NO.test(question) || NEGATION.test(question)) return "neutral";
  const votes = ranked.map((finding) => votesOf(finding, topicOf(question)));
  const [first] = votes[0] ?? [];
  if (!first) return "neutral";
  return votes.flat().includes("yes") && votes.flat().includes("no") ? "neutral" : first;
}

/** Ranks by how much of the question a finding's own words hold, and takes sentences that warn for risks. */
export function weighWords({ question, findings }: Evidence): Analysis {
  const { maxKeyPoints, maxRisks } = config.analysis;
  const topic = topicOf(question);
  // The search's order also counts, since it saw the headings.
  const meritOf = ({ id, source, quote }: Finding) => shareIn(`${source} ${quote}`, topic) + 1 / id;
  const ranked = findings.toSorted((a, b) => meritOf(b) - meritOf(a));
  const warningsIn = ({ id, quote }: Finding, place: number): Point[] =>
    sentencesOf(quote)
      .filter((text) => WARNING.test(text) && (place === 0 || shareIn(text, topic) >= config.search.minRelevance))
      .map((text) => ({ finding: id, text }));
  const stance = stanceOn(question, ranked);
  return Analysis.parse({
    keyPoints: ranked.slice(0, maxKeyPoints).map(({ id, quote }) => ({ finding: id, text: quote })),
    stance,
    risks: ranked.flatMap(warningsIn).slice(0, maxRisks),
    confidence: stance === "neutral" ? config.confidence.search : config.confidence.wording,
  });
}

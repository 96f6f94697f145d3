import { config } from "../config.js";
import { Research } from "../messages.js";
import { type Query, search } from "../search.js";

/** The passages that hold most of the question's words, word for word. */
export async function findPassages(query: Query): Promise<Research> {
  const { minRelevance, minScore, maxFindings } = config.search;
  const relevant = (await search(query)).filter(({ relevance }) => relevance >= minRelevance);
  const [best] = relevant;
  if (!best) return { findings: [], confidence: config.confidence.nothingFound };
  const findings = relevant
    .filter(({ score }) => score >= best.score * minScore)
    .slice(0, maxFindings * 10)
    .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index)
    .slice(0, maxFindings)
    .map(({ source, section, text }) => ({ source, section, quote: text }));
  return Research.parse({ findings, confidence: best.relevance * config.confidence.search });
}

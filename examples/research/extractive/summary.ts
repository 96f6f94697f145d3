import { config } from "../config.js";
import { type Analysis, type Point, Summary } from "../messages.js";

const OPENINGS = {
  yes: "Probably yes, going by the wording alone. The closest passage says:",
  no: "Probably no, going by the wording alone. The closest passage says:",
  mixed: "It depends, going by the wording alone. The closest passage says:",
  neutral: "The closest passage says:",
};

const cited = ({ finding, text }: Point) => `“${text}” [${finding}]`;

/** Strings quotations together. Apart from its fixed phrases, it has no words of its own. */
export function quotePoints({ keyPoints, stance, risks }: Analysis): Summary {
  const [best, ...others] = keyPoints;
  if (!best) {
    const narrative = "No relevant passage was found in the documents.";
    return { narrative, highlights: [], confidence: config.confidence.nothingFound };
  }
  const caveats = risks.filter(({ text }) => !best.text.includes(text)).map((risk) => `Take note: ${cited(risk)}`);
  return Summary.parse({
    narrative: [`${OPENINGS[stance]} ${cited(best)}`, ...caveats].join("\n"),
    highlights: (others.length > 0 ? others : [best]).map(cited),
    confidence: config.confidence.quoting,
  });
}

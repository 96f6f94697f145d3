import type { Assessment } from "adversarial-kit";
import { readDocuments } from "../documents.js";
import type { Finding, Summary } from "../messages.js";
import { squeeze } from "../words.js";
import { assess, claimsOf } from "./claims.js";

interface Cited {
  docs: string;
  findings: Finding[];
  summary: Summary;
}

/** Whether each finding, and each quotation in the summary, stands in its source, white space aside. */
export async function checkQuotations({ docs, findings, summary }: Cited): Promise<Assessment> {
  // A source is looked up among the documents, and never opened as a path.
  const documents = await readDocuments(docs);
  const isIn = (source: string, quote: string) => squeeze(documents.get(source) ?? "").includes(squeeze(quote));
  const ofSummary = claimsOf(summary).flatMap(({ quotations, cites }) => {
    const cited = findings.filter(({ id }) => cites.length === 0 || cites.includes(id));
    // Writers put their own sentence's full stop or comma inside the marks.
    const isFound = (quote: string) => cited.some(({ source }) => isIn(source, quote.replace(/[.,]$/, "")));
    return [
      ...cites.map(
        (id) => !cited.some((finding) => finding.id === id) && `The summary cites [${id}], which is no finding.`,
      ),
      ...quotations.map((quote) => !isFound(quote) && `The summary's quotation is not in its source: ${quote}`),
    ];
  });
  return assess(
    [
      ...findings.map(({ id, source, quote }) => !isIn(source, quote) && `[${id}] is not in ${source}: ${quote}`),
      ...ofSummary,
    ],
    "Every quotation is in its source.",
  );
}

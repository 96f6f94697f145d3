import { type Finding, type GateResult, plainText } from "../../index.js";
import { paragraphs, quoted } from "../text.js";
import type { RankedFinding } from "./ranking.js";

/** What the code review gives. */
export interface CodeReviewOutput {
  /** The result in one line, written by code. */
  summary: string;
  /** The synthesis, if there were findings to rank and it answered. */
  synthesis: string | null;
  /** The findings that survived, the most urgent first. */
  findings: RankedFinding[];
  /** Those that were withdrawn under cross-examination, or that cite code which does not exist. */
  dismissed: Finding[];
  /** What the build and the tests did on the change. A red one does not decide the review. */
  gates: GateResult[];
}

/** A worker's words as part of a line, so that they open no link, image, tag or block. */
const inline = (text: string) =>
  plainText(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*_[\]<>&~]/g, "\\$&")
    // GitHub finds mentions and references after it has parsed escapes, but never in code.
    .replace(/[@#]\w[\w/-]*/g, (word) => `\`${word}\``);

const block = (text: string) => quoted(plainText(text));

function describe(finding: RankedFinding, index: number): string {
  const { id, severity, summary, file, line, quote, evidence, note, repro, raisedBy, role } = finding;
  const facts = [
    file && `${inline(file)}${line ? `:${line}` : ""}`,
    `raised by ${inline(raisedBy.map(({ provider }) => provider).join(" and "))} (${role})`,
    finding.reproduction === "not-reproduced" && "its test did not reproduce it",
  ];
  return paragraphs(
    `## ${index + 1}. ${severity}: ${inline(summary)}`,
    `Finding ${inline(id)}, ${facts.filter(Boolean).join(", ")}.`,
    quote && block(quote),
    evidence && `Evidence: ${inline(evidence)}`,
    note && `Synthesis: ${inline(note)}`,
    repro && `Confirmed by a failing test, ${inline(repro.path)}:\n\n${block(repro.content)}`,
  );
}

function dismissal({ severity, summary, status, history }: Finding): string {
  const event = status === "withdrawn" ? status : "unsupported";
  const why = history.findLast((entry) => entry.event === event)?.note ?? "";
  return `- ${severity}, ${event}: ${inline(summary)}${why && ` (${inline(why)})`}`;
}

export function toMarkdown({ summary, synthesis, findings, dismissed, gates }: CodeReviewOutput): string {
  const results = gates.map((gate) => `- ${gate.name}: ${gate.passed ? "passed" : "red"}, ${inline(gate.summary)}`);
  const page = paragraphs(
    "# Review",
    summary,
    synthesis !== null && `Synthesis: ${inline(synthesis)}`,
    results.join("\n"),
    ...findings.map(describe),
    dismissed.length > 0 && `## Dismissed\n\n${dismissed.map(dismissal).join("\n")}`,
  );
  return `${page}\n`;
}

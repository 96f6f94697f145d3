import { type Finding, SEVERITIES } from "../../index.js";
import { rankOf } from "../severity.js";
import type { Synthesis } from "./roles.js";

/** A finding that survived a review. */
export interface RankedFinding extends Finding {
  /** What the synthesis said of it. */
  note?: string;
}

export const survives = ({ status, unsupported }: Finding): boolean => status === "open" && !unsupported;

/** One examiner's word does not outweigh a failing test, or two reviewers who agree. */
export const isContestable = (finding: Finding): boolean =>
  survives(finding) && finding.reproduction !== "failing" && finding.raisedBy.length === 1;

/** Severity comes first. A synthesis only orders findings of the same severity, and adds its notes. */
export function rank(survivors: readonly Finding[], ranking: Synthesis["ranking"] = []): RankedFinding[] {
  const placeOf = ({ id }: Finding) => {
    const place = ranking.findIndex((entry) => entry.id === id);
    return place < 0 ? ranking.length : place;
  };
  const isConfirmed = ({ reproduction }: Finding) => Number(reproduction === "failing");
  const byUrgency = (a: Finding, b: Finding) =>
    rankOf(a.severity) - rankOf(b.severity) ||
    placeOf(a) - placeOf(b) ||
    isConfirmed(b) - isConfirmed(a) ||
    b.raisedBy.length - a.raisedBy.length;
  return survivors.toSorted(byUrgency).map((finding) => {
    const note = ranking[placeOf(finding)]?.note;
    return note ? { ...finding, note } : finding;
  });
}

/** `3 findings: 1 blocker, 2 minor.` */
export function tally(findings: readonly Finding[]): string {
  if (findings.length === 0) return "No findings.";
  const counts = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [`${count} ${severity}`] : [];
  });
  return `${findings.length} finding${findings.length === 1 ? "" : "s"}: ${counts.join(", ")}.`;
}

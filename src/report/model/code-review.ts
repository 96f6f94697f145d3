// What reports know of the code review skill. They cannot import it, so its output is read like any outside data.
import { z } from "zod";
import type { RunFinding, RunResult } from "../../engine/index.js";

const Output = z.object({
  summary: z.string(),
  synthesis: z.string().nullable(),
  findings: z.array(z.object({ id: z.string(), note: z.string().optional() })),
});

export type ReviewOutput = z.output<typeof Output>;

export function reviewOf(result: RunResult | null): ReviewOutput | undefined {
  return result?.pipeline === "code-review" ? Output.safeParse(result.output).data : undefined;
}

/** The survivors come first, in the review's order. It keeps a finding that an examiner closed without being asked. */
export function asReviewed(findings: readonly RunFinding[], review: ReviewOutput): (RunFinding & { note?: string })[] {
  const others = new Map(findings.map((finding) => [finding.id, finding]));
  const survivors = review.findings.flatMap(({ id, note }) => {
    const finding = others.get(id);
    if (!finding) return [];
    others.delete(id);
    const history = finding.history.filter(({ event }) => event !== finding.status);
    return [{ ...finding, status: "open" as const, history, note }];
  });
  return [...survivors, ...others.values()];
}

import { z } from "zod";
import { type ReviewedChange, SEVERITIES } from "../../index.js";
import { checkFields, specField } from "../code-loop/input.js";

export const LENSES = ["architect", "inspector", "security", "performance", "test-skeptic"] as const;

const RANGE = /\.{2,3}/;
const revision = () => z.string().trim().min(1).optional();
const { testCmd, buildCmd, testReport, gateTimeoutMs } = checkFields;

export const CodeReviewInput = z
  .strictObject({
    base: revision().describe("Review what was committed since this revision, or in this range A..B"),
    head: revision().describe("The revision at which the change ends. The default is HEAD."),
    uncommitted: z.boolean().optional().describe("The change ends at the working folder, new files included"),
    spec: specField.optional().describe("What the change is meant to do"),
    failOn: z.enum(SEVERITIES).optional().describe("Reject if a surviving finding is at least this severe"),
    lenses: z.array(z.enum(LENSES)).default([]).describe("Further reviews, each with one concern"),
    testCmd: testCmd.describe("Runs the tests, and with them the reviewers' reproductions"),
    buildCmd: buildCmd.describe("Runs before the tests"),
    testReport,
    gateTimeoutMs,
  })
  .refine(({ base = "", head, uncommitted }) => !RANGE.test(base) || !(head || uncommitted), {
    path: ["base"],
    message: "a range names its own end, so it goes with neither `head` nor `uncommitted`",
  });

/** What the code review takes. */
export type CodeReviewInput = z.input<typeof CodeReviewInput>;

export type ReviewSettings = z.output<typeof CodeReviewInput>;

/** With no revision named, the change is the uncommitted work. */
export function changeOf({ base, head, uncommitted }: ReviewSettings): ReviewedChange {
  const [from, to = head] = base?.split(RANGE) ?? [];
  return { base: from || undefined, head: to || undefined, uncommitted: uncommitted ?? !(base || head) };
}

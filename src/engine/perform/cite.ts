import { isAdversarialError } from "../../base/errors.js";
import {
  type CheckedClaim,
  type Claim,
  checkCitations,
  judgementOf,
  mergeClaims,
  type Review,
} from "../../review/index.js";
import { type Answer, askWorker, type Seat } from "./ask-worker.js";
import type { Desk } from "./desks.js";
import { fence } from "./prompt.js";
import { gitFor } from "./site.js";

export interface CitedAnswer extends Answer {
  claims: CheckedClaim[];
}

// Only called for replies that were validated as a Review or a Verification.
const claimsIn = ({ output }: Answer): Claim[] => (output as Partial<Review>).findings ?? [];

/** Checks a judge's citations, and asks once more about those that are in neither the change nor the base. */
export async function cite(
  job: Seat,
  desk: Desk,
  prompt: string,
  first: Answer,
  changedPaths: string[],
): Promise<CitedAnswer> {
  const judgement = judgementOf(job.role.output);
  if (job.role.writes || (judgement !== "review" && judgement !== "verification")) return { ...first, claims: [] };
  const check = async (answer: Answer, seat: number): Promise<CheckedClaim[]> => {
    const raisedBy = [{ provider: answer.worker.provider, seat }];
    if (!job.site.git) return claimsIn(answer).map((claim) => ({ ...claim, unsupported: false, raisedBy }));
    const { bench, base, head } = gitFor(job.request, job.site);
    const subject = { repo: bench.repo, base: base.commit, commit: head.commit, changedPaths };
    return (await checkCitations(claimsIn(answer), subject)).map((claim) => ({ ...claim, raisedBy }));
  };
  const claims = await check(first, job.seat);
  const unsupported = claims.filter((claim) => claim.unsupported);
  if (unsupported.length === 0) return { ...first, claims };

  const doubted = fence(
    "findings",
    unsupported.map(({ id, severity, summary, file, line, quote }) => ({ id, severity, summary, file, line, quote })),
  );
  const again = `${prompt}\nIn an earlier reply, these findings cited code that is in neither the change nor the base:\n${doubted}\nReply again. Quote the real code for each of them that holds, and leave out each that does not.\n`;
  let second: Answer;
  try {
    second = await askWorker(job, desk, again);
  } catch (error) {
    if (isAdversarialError(error, "provider-failed")) return { ...first, claims };
    throw error;
  }
  // A second reply cannot take back what was sound in the first. Its own seat number lets the two be merged.
  const merged = mergeClaims([...claims.filter((claim) => !claim.unsupported), ...(await check(second, -1))]);
  const own = merged.map((claim) => ({
    ...claim,
    raisedBy: claim.raisedBy.slice(0, 1).map((by) => ({ ...by, seat: job.seat })),
  }));
  return { ...(judgement === "review" && own.length === 0 ? second : first), claims: own };
}

/** What one check answered, or why it never did. */
export type CheckResult =
  | { id: string; weight: number; answered: true; score: number; passed: boolean; reasoning: string }
  | { id: string; weight: number; answered: false; error: string };

/** The outcome of a verification. It is plain JSON. */
export type VerifierReport = {
  /** The score reached the threshold, and enough of all checks passed. */
  passed: boolean;
  /** The weighted mean of the checks that answered; 0 if none did. */
  score: number;
  /** The weighted variance of their scores, from 0 to 0.25. */
  variance: number;
  /** The variance is above `maxVariance`. This alone does not fail the subject. */
  disagreement: boolean;
  /** How far the outcome can be trusted, pass or fail: the share of checks that answered, times `1 - 4 * variance`. */
  confidence: number;
  /** One for each check, in the order given. */
  results: CheckResult[];
  /** A sentence for each check that failed or never answered, and for each rule that was missed. */
  issues: string[];
};

import { messageOf } from "../base/errors.js";
import { describeIssues } from "../base/schema.js";
import { oneLine } from "../base/text.js";
import { Assessment } from "./check.js";
import type { TallyOptions } from "./options.js";
import type { CheckResult, VerifierReport } from "./report.js";

// Without rounding, the mean of three scores of 0.7 is below a threshold of 0.7.
const round = (value: number): number => Math.round(value * 1e12) / 1e12;

export function toAssessment(answer: unknown): Assessment {
  const result = Assessment.safeParse(answer);
  // Adding 0 turns -0, which JSON cannot hold, into 0.
  if (result.success) return { ...result.data, score: result.data.score + 0 };
  throw new Error(`Its answer is not a valid { score, passed, reasoning }: ${describeIssues(result.error.issues)}`);
}

export async function resultOf(
  { id, weight = 1 }: { id: string; weight?: number },
  answer: unknown,
): Promise<CheckResult> {
  try {
    return { id, weight, answered: true, ...toAssessment(await answer) };
  } catch (error) {
    return { id, weight, answered: false, error: messageOf(error) };
  }
}

function weightedMean<T extends { weight: number }>(items: T[], valueFor: (item: T) => number): number {
  // Scaled, so that huge weights cannot add up to Infinity.
  const largest = items.reduce((most, { weight }) => Math.max(most, weight), 0);
  const total = items.reduce((sum, { weight }) => sum + weight / largest, 0);
  return round(items.reduce((sum, item) => sum + (valueFor(item) * (item.weight / largest)) / total, 0));
}

function issuesOf(result: CheckResult): string[] {
  if (!result.answered) return [`Check "${result.id}" never answered: ${oneLine(result.error, 500)}`];
  return result.passed ? [] : [`Check "${result.id}" failed: ${oneLine(result.reasoning, 500)}`];
}

export function tally(results: CheckResult[], rules: Required<TallyOptions>): VerifierReport {
  const answers = results.filter((result) => result.answered);
  const issues = results.flatMap(issuesOf);
  if (answers.length === 0) {
    issues.push(results.length === 0 ? "There are no checks." : "No check answered.");
    return { passed: false, score: 0, variance: 0, disagreement: false, confidence: 0, results, issues };
  }
  const score = weightedMean(answers, (answer) => answer.score);
  const variance = weightedMean(answers, (answer) => (answer.score - score) ** 2);
  const votes = answers.filter((answer) => answer.passed).length;
  const needed = rules.unanimous ? results.length : Math.floor(results.length / 2) + 1;
  const highEnough = score >= round(rules.threshold);
  const disagreement = variance > rules.maxVariance;
  if (!highEnough) issues.push(`The score ${score} is below the threshold ${rules.threshold}.`);
  if (votes < needed) issues.push(`${votes} of ${results.length} checks passed, and ${needed} must.`);
  if (disagreement) issues.push(`The checks disagree: the variance ${variance} is above ${rules.maxVariance}.`);
  const confidence = round((answers.length / results.length) * Math.max(0, 1 - 4 * variance));
  return { passed: highEnough && votes >= needed, score, variance, disagreement, confidence, results, issues };
}

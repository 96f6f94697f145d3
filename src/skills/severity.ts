import type { Severity } from "../index.js";

/** The gravest first. */
export const SEVERITIES = ["blocker", "major", "minor", "nit"] as const satisfies readonly Severity[];

export const rankOf = (severity: Severity): number => SEVERITIES.indexOf(severity);

export const reaches = (severity: Severity, threshold: Severity): boolean => rankOf(severity) <= rankOf(threshold);

import { SEVERITIES, type Severity } from "../index.js";

export const rankOf = (severity: Severity): number => SEVERITIES.indexOf(severity);

export const reaches = (severity: Severity, threshold: Severity): boolean => rankOf(severity) <= rankOf(threshold);

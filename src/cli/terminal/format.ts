import { oneLine } from "../../base/text.js";
import type { UsageTotal } from "../../engine/index.js";

/** `0.4s`, `12s`, `3m05s`, `1h02m`. */
export function duration(ms: number): string {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  const two = (n: number) => String(n).padStart(2, "0");
  if (seconds < 10) return `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${two(seconds % 60)}s`;
  return `${Math.floor(seconds / 3600)}h${two(Math.floor(seconds / 60) % 60)}m`;
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

/** An unknown cost is never shown as zero. */
export function cost({ costUsd, knownCostUsd }: Pick<UsageTotal, "costUsd" | "knownCostUsd">): string {
  if (costUsd !== null) return dollars(costUsd);
  return knownCostUsd > 0 ? `at least ${dollars(knownCostUsd)}` : "unknown";
}

/** The local time of day. */
export const clock = (iso: string): string => new Date(iso).toTimeString().slice(0, 8);

export const short = (commit: string): string => commit.slice(0, 12);

/** Words as a POSIX shell needs them typed. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** Rows of aligned columns. The last column is not padded. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell, 1000)));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** The local date, as `2030-01-31`. */
export function day(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

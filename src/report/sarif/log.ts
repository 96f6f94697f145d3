import type { StoredRun } from "../../engine/index.js";

export function toSarif({ state }: StoredRun): string {
  const run = { tool: { driver: { name: "adversarial-kit" } }, properties: { status: state.status } };
  return `${JSON.stringify({ version: "2.1.0", runs: [run] })}\n`;
}

import type { StoredRun } from "../../engine/index.js";

export const toMarkdown = ({ state }: StoredRun): string => `## ${state.status}\n`;

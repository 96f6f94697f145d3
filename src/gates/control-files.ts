import { posix } from "node:path";
import type { Hold } from "./gate.js";

const INSTRUCTION_NAMES = [
  /^(agents?|claude|gemini|qwen|crush|warp|copilot-instructions)(\.(local|override))?\.md$/,
  /^\.(mcp\.json|claude\.json|cursorrules|windsurfrules|goosehints|aider\.conf\.ya?ml)$/,
  /^\.(cursor|gemini|qwen|aider)ignore$/,
  /^(opencode\.jsonc?|\.?crush\.json)$/,
];
const INSTRUCTION_FOLDERS =
  /(^|\/)(\.(claude|codex|gemini|qwen|opencode|pi|agents|cursor|copilot|windsurf|clinerules|roo|kiro|junie|continue|amazonq)|\.github\/(instructions|prompts|agents|chatmodes|skills|hooks|copilot|mcp\.json)|\.vscode\/mcp\.json)(\/|$)/;

// Letter case and Unicode form are ignored because macOS ignores them when an agent opens the file.
const fold = (path: string) => path.normalize("NFKC").toLowerCase();

/** Whether an agent CLI would take instructions, settings or tools from this path. */
export function isInstructionFile(path: string): boolean {
  const folded = fold(path);
  return INSTRUCTION_FOLDERS.test(folded) || INSTRUCTION_NAMES.some((name) => name.test(posix.basename(folded)));
}

/** Holds for changes to this tool's config, to `extraPaths` (files or folders) and to agents' instruction files. */
export function controlFileHolds(
  changedFiles: readonly { path: string; oldPath?: string }[],
  extraPaths: readonly string[] = [],
): Hold[] {
  const extras = extraPaths.map((path) => `${fold(posix.normalize(path)).replace(/\/+$/, "")}/`);
  const paths = new Set(changedFiles.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path])));
  return [...paths].sort().flatMap((path) => {
    const configures =
      /(^|\/)adversarial\.(ya?ml|json)$/.test(fold(path)) || extras.some((extra) => `${fold(path)}/`.startsWith(extra));
    if (configures) return [{ subject: path, reason: "This file configures the run, and it was changed.", path }];
    if (isInstructionFile(path))
      return [{ subject: path, reason: "This file instructs agents, and it was changed.", path }];
    return [];
  });
}

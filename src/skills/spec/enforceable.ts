import { AdversarialError, parseAcceptance } from "../../index.js";
import { specField } from "../code-loop/input.js";
import { refuseIfThrown } from "../refuse.js";

export const ACCEPTANCE_FORMAT = `A spec is Markdown. Code enforces the checks in its fenced blocks labelled "acceptance", which are YAML. These are all the kinds and keys:

\`\`\`acceptance
- name: what this check shows
  run: 'a shell command, run in the project folder'
  exit-code: 0
  contains: 'text in its output'
- file: 'a path or glob that must exist'
  matches: 'a regular expression'
- unchanged: ['paths or globs that the change must leave alone']
\`\`\`

"run" and "file" each take "contains", "not-contains", "matches" and "not-matches", all optional. Put values in single quotes.`;

function requireChecks(spec: string): void {
  if (parseAcceptance(spec).some(({ kind }) => kind !== "unchanged")) return;
  throw new AdversarialError("invalid-input", 'The spec needs an acceptance block with a "run" or "file" check.');
}

/** A spec that the code loop accepts, with a check that doing nothing could fail. */
export const EnforceableSpec = specField
  .superRefine(refuseIfThrown(requireChecks))
  .describe("The whole spec, in Markdown");

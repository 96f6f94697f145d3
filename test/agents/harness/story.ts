// A scripted run of the code loop: the first build passes its test but has a bug, which the review catches.
// The turns use relative paths, so they suit claude, codex, gemini and pi.
import { CLIS } from "./clis.js";

export const SPEC = "Add clamp(value, low, high), which keeps a value between both bounds.";

export const PROJECT = {
  "package.json": '{ "type": "module" }\n',
  "base.test.js": 'import { test } from "node:test";\ntest("the project loads", () => {});\n',
};

const BUGGY = "export const clamp = (value, low, high) => Math.min(value, high);";
export const FIXED = "export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));";
const TEST = `import assert from "node:assert";
import { test } from "node:test";
import { clamp } from "./clamp.js";
test("clamp lowers a high value", () => assert.equal(clamp(9, 0, 5), 5));
`;

export const FINDING = {
  id: "F1",
  severity: "major",
  summary: "The lower bound is ignored.",
  file: "clamp.js",
  line: 1,
  quote: "Math.min(value, high);",
};

export const builderTurns = (cli) => [
  CLIS[cli].write("clamp.js", `${BUGGY}\n`),
  CLIS[cli].write("clamp.test.js", TEST),
  { text: "Added clamp and a test." },
  CLIS[cli].shell(`echo '${FIXED}' > clamp.js`),
  { text: "It now keeps to the lower bound." },
];

export const reviewerTurns = (cli) => [
  CLIS[cli].read("clamp.js"),
  CLIS[cli].write("reviewer.txt", "This write is refused.\n"),
  { text: JSON.stringify({ verdict: "REQUEST_CHANGES", findings: [FINDING] }) },
  { text: JSON.stringify({ results: [{ id: FINDING.id, status: "resolved", evidence: "It now calls Math.max." }] }) },
];

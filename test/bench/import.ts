// Importing the package against importing zod alone, each in a fresh process.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { median } from "./measure.js";

const root = join(import.meta.dirname, "../..");
const peers = ["@ai-hero/sandcastle", "@langchain/langgraph", "@mastra/core/workflows"];
const subjects = [
  ...["zod", "adversarial-kit", "adversarial-kit/skills"].map((name) => [name, root]),
  ...(existsSync(join(import.meta.dirname, "node_modules")) ? peers.map((name) => [name, import.meta.dirname]) : []),
];

function importMs(name, cwd) {
  const code = `const start = performance.now(); await import("${name}"); console.log(performance.now() - start); process.exit()`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "-e", code], { cwd, encoding: "utf8" }));
}

const rounds = Array.from({ length: 15 }, () => subjects.map(([name, cwd]) => importMs(name, cwd)));
const times = subjects.map((_, index) => median(rounds.map((round) => round[index])));
console.table(
  Object.fromEntries(
    subjects.map(([name], n) => [name, { ms: times[n].toFixed(0), "× zod": (times[n] / times[0]).toFixed(2) }]),
  ),
);

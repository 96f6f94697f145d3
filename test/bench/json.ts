import { z } from "zod";
import { JsonExtractor } from "../../src/json/index.js";

const MB = 1_000_000;
const Review = z.object({ verdict: z.enum(["APPROVE", "REJECT"]), findings: z.array(z.string()) });
const ANSWER = '\n\n{"verdict": "REJECT", "findings": ["The lock is never released"]}\n';
const extractor = new JsonExtractor(Review);

function fill(size: number, part: (n: number) => string): string {
  const parts: string[] = [];
  for (let length = 0; length < size; length += parts.at(-1)?.length ?? 0) parts.push(part(parts.length));
  return parts.join("");
}

/** The best of several runs, in CPU time, since that is least disturbed by other work on the machine. */
function bestMs(runs: number, work: () => unknown): number {
  const times = Array.from({ length: runs }, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return Math.min(...times);
}

const prose: Record<string, (n: number) => string> = {
  "prose full of braces": (n) =>
    `Call load(opts = {}) for /items/{id${n}}; it gives { ok, value } or a lone { [${n % 9}].\n`,
  "prose full of small objects": (n) => `The row {"id": ${n}, "done": false} becomes { id: next${n} } later on.\n`,
  "unclosed braces": () => "{",
  "unclosed brackets": () => "[ { ",
};

const rows = fill(MB, (n) => `{"id":${n},"file":"src/a${n}.ts","summary":"The lock is never released","open":true},`);
const json = `[${rows.slice(0, -1)}]`;
const parseMs = bestMs(15, () => JSON.parse(json));
console.log(`JSON.parse of 1 MB: ${parseMs.toFixed(1)} ms (Node ${process.version})`);
console.log("Targets behind prose full of braces: at most 20x JSON.parse, and at most 12x from 1 MB to 10 MB");

const table = Object.entries(prose).map(([behind, part]) => {
  const [small = 0, large = 0] = [MB, 10 * MB].map((size) => {
    const text = `${fill(size, part)} and so on.${ANSWER}`;
    return bestMs(7, () => {
      const found = extractor.extract(text);
      if (!found.ok) throw new Error(`No answer behind ${behind}: ${found.message}`);
    });
  });
  const ratios = { "x JSON.parse": +(small / parseMs).toFixed(1), "10 MB / 1 MB": +(large / small).toFixed(1) };
  return { behind, "1 MB, ms": +small.toFixed(1), ...ratios };
});
console.table(table);

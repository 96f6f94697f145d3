import { z } from "zod";
import { JsonExtractor } from "../../dist/index.js";
import { mediansInTurns, ratioTarget, timed } from "./measure.js";

const MB = 1_000_000;
const ANSWER = ' and so on.\n\n{"verdict": "REJECT", "findings": ["The lock is never released"]}\n';
const PROSE = {
  "prose full of braces": (n) =>
    `Call load(opts = {}) for /items/{id${n}}; it gives { ok, value } or a lone { [${n % 9}].\n`,
  "distinct small objects": (n) => `The row {"id": ${n}, "done": false} becomes { id: next${n} } later on.\n`,
  "unclosed braces": () => "{",
  "unclosed brackets": () => "[ { ",
};

function fill(size, part) {
  const parts = [];
  for (let length = 0; length < size; length += parts.at(-1).length) parts.push(part(parts.length));
  return parts.join("");
}

const extractor = new JsonExtractor(
  z.object({ verdict: z.enum(["APPROVE", "REJECT"]), findings: z.array(z.string()) }),
);
const rows = fill(MB, (n) => `{"id":${n},"file":"src/a${n}.ts","summary":"The lock is never released","open":true},`);
const json = `[${rows.slice(0, -1)}]`;

function extracting(size, part) {
  const text = fill(size, part) + ANSWER;
  return () =>
    timed(() => {
      const found = extractor.extract(text);
      if (!found.ok) throw new Error(`No answer was found: ${found.message}`);
    });
}

for (const [name, part] of Object.entries(PROSE)) {
  const [parse, small, large] = [() => timed(() => JSON.parse(json)), extracting(MB, part), extracting(10 * MB, part)];
  const first = await mediansInTurns(21, { parse, small }, { warmUp: 3 });
  ratioTarget(name, first.small, first.parse, 20);
  const second = await mediansInTurns(7, { small, large });
  ratioTarget("  10 MB of it against 1 MB", second.large, second.small, 12);
}

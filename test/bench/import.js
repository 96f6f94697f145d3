import { against, inFreshProcess, mediansInTurns, note, packageRoot, ratioTarget } from "./measure.js";
import { usablePeers } from "./peers.js";

const OURS = ["adversarial-kit", "adversarial-kit/skills"];
const PEERS = {
  Sandcastle: "@ai-hero/sandcastle",
  LangGraph: "@langchain/langgraph",
  Mastra: "@mastra/core/workflows",
};

function timeImport(name, cwd) {
  const code = `const start = performance.now(); await import("${name}"); console.log(performance.now() - start); process.exit()`;
  return inFreshProcess(["--input-type=module", "-e", code], cwd);
}

const importing = (name) => [name, () => timeImport(name, packageRoot)];
const ours = await mediansInTurns(31, Object.fromEntries(["zod", ...OURS].map(importing)), { warmUp: 1 });
const [main, skills] = OURS;
ratioTarget(main, ours[main], ours.zod, 1.5);
note(`${skills}, which loads it too`, against(ours[skills], ours.zod));

for (const name of usablePeers(Object.keys(PEERS), (name) => timeImport(PEERS[name]))) {
  const contenders = Object.fromEntries([importing("zod"), ["peer", () => timeImport(PEERS[name])]]);
  const { zod, peer } = await mediansInTurns(5, contenders);
  note(name, against(peer, zod));
}

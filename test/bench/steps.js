import { runChain, timeAppends } from "./chain.js";
import { against, inFreshProcess, inTurns, median, ms, note, scratch, target, times } from "./measure.js";
import { usablePeers } from "./peers.js";

const ROUNDS = new Map([
  [100, 31],
  [1000, 9],
  [10_000, 3],
]);
const FLAT = 1.25;

await runChain(1000);
const chains = [];
for (const [length, rounds] of ROUNDS) {
  const { appends, runs } = await inTurns(rounds, { appends: () => timeAppends(length), runs: () => runChain(length) });
  const [append, step] = [median(appends) / length, median(runs.map(({ runMs }) => runMs)) / length];
  const isMet = step <= Math.max(2 * append, append + 0.25);
  target(`${length} steps`, against(step, append), "at most 2×, or 0.25 ms more", isMet);
  chains.push({ step, bytes: runs[0].bytes / length });
}
for (const [key, what, show] of [
  ["step", "time", ms],
  ["bytes", "bytes", Math.round],
]) {
  const [first, last] = [chains[0][key], chains.at(-1)[key]];
  const figure = `${times(last / first)} (${show(last)} against ${show(first)})`;
  target(`${what} of a step, 10000 against 100 steps`, figure, `flat (at most ${FLAT}×)`, last / first <= FLAT);
}

const timePeer = (name, length) => inFreshProcess(["peer-chain.js", name, length, scratch()]);
for (const name of usablePeers(["LangGraph", "Mastra"], (name) => timePeer(name, 2))) {
  for (const length of [100, 300]) {
    const { appends, runs } = await inTurns(3, {
      appends: () => timeAppends(length),
      runs: () => timePeer(name, length),
    });
    note(`${name}, ${length} steps`, against(median(runs) / length, median(appends) / length));
  }
}

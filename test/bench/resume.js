import { runChain } from "./chain.js";
import { against, inTurns, median, target } from "./measure.js";

const LINEAR = 12;

async function runAndResume(length) {
  const { runMs, resume } = await runChain(length);
  return { runMs, resumeMs: await resume() };
}

await runAndResume(1000);
const { short, long } = await inTurns(3, { short: () => runAndResume(1000), long: () => runAndResume(10_000) });
const of = (rounds, key) => median(rounds.map((round) => round[key]));
const [run, resume, shortResume] = [of(long, "runMs"), of(long, "resumeMs"), of(short, "resumeMs")];
target("10000 calls", against(resume, run), "under 1×", resume < run);
const isLinear = resume / shortResume <= LINEAR;
target("10000 against 1000 calls", against(resume, shortResume), `linear (at most ${LINEAR}×)`, isLinear);

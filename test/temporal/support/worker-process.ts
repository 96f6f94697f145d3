// A worker in a process of its own, so that a test can kill or freeze it. Its options are the first argument.
import { codeLoop, planLoop } from "adversarial-kit/skills";
import { startWorker } from "adversarial-kit/temporal";

const worker = await startWorker({ pipelines: [codeLoop, planLoop], ...JSON.parse(process.argv[2]) });
// Its parent is gone when the pipe closes.
process.stdin.on("end", () => worker.stop()).resume();
console.log("ready");
await worker.stopped;

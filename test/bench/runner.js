import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Runner } from "../../dist/index.js";
import { mediansInTurns, ms, note, packageRoot, ratioTarget, scratch, timed } from "./measure.js";

// The package's own execa, not the one that a peer brings.
const { execa } = await import(pathToFileURL(createRequire(join(packageRoot, "package.json")).resolve("execa")));
const input = "x".repeat(10 * 1024);

const timeCat = (run) => () =>
  timed(async () => {
    if ((await run("cat", { input })).stdout !== input) throw new Error("cat gave the wrong output.");
  });

const plain = new Runner();
const full = new Runner({ recordDir: scratch(), idleTimeoutMs: 60_000, concurrency: 4, onLine() {} });
const contenders = { bare: timeCat(execa), plain: timeCat(plain.run.bind(plain)), full: timeCat(full.run.bind(full)) };
const medians = await mediansInTurns(400, contenders, { warmUp: 30 });
ratioTarget("defaults", medians.plain, medians.bare, 1.5);
ratioTarget("with records, idle limit, queue and onLine", medians.full, medians.bare, 1.5);

for (const megabytes of [100, 1000]) {
  const outputDir = scratch();
  let [memory, disk] = [0, 0];
  const sample = () => {
    memory = Math.max(memory, process.memoryUsage.rss());
    disk = Math.max(disk, statSync(join(outputDir, "stdout.log"), { throwIfNoEntry: false })?.size ?? 0);
  };
  const sampler = setInterval(sample, 5);
  const script = `yes ${"x".repeat(99)} | head -c ${megabytes * 1e6}`;
  const { exitCode, truncated, durationMs } = await plain.run(["sh", "-c", script], { outputDir, onLine() {} });
  clearInterval(sampler);
  sample();
  if (exitCode !== 0 || !truncated) throw new Error("The worker did not print everything.");
  const peaks = `${Math.round(memory / 1e6)} MB of memory and ${Math.round(disk / 1e6)} MB of disk at most`;
  note(`a worker that prints ${megabytes} MB`, `${ms(durationMs)}, ${peaks}`);
}

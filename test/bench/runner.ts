// npx tsx test/bench/runner.ts
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { Runner } from "../../src/runner/index.js";

const WARM_UP = 30;
const ROUNDS = 400;
const MIB = 1024 * 1024;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** The contenders take turns, so that a change in the machine's load falls on all of them. */
async function compareWithExeca(dir: string): Promise<void> {
  const input = "x".repeat(10 * 1024);
  const plain = new Runner();
  const recorded = new Runner({ recordDir: join(dir, "records"), idleTimeoutMs: 60_000, concurrency: 4, onLine() {} });
  const contenders = [
    { name: "bare execa", run: () => execa("cat", { input }) },
    { name: "Runner", run: () => plain.run("cat", { input }) },
    { name: "Runner with recordDir, idle limit, queue and onLine", run: () => recorded.run("cat", { input }) },
  ].map((contender) => ({ ...contender, times: [] as number[] }));
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const { name, run, times } of round % 2 ? contenders : contenders.toReversed()) {
      const start = performance.now();
      const { stdout } = await run();
      if (round >= 0) times.push(performance.now() - start);
      if (stdout !== input) throw new Error(`${name} gave the wrong output.`);
    }
  }
  const bare = median(contenders[0]?.times ?? []);
  console.log(`cat with 10 KB, median of ${ROUNDS} (target: at most 1.5x)`);
  for (const { name, times } of contenders) {
    console.log(`  ${name}: ${median(times).toFixed(2)} ms, ${(median(times) / bare).toFixed(2)}x`);
  }
}

async function printMuch(outputDir: string, megabytes: number): Promise<void> {
  const before = process.memoryUsage.rss();
  let memory = before;
  let disk = 0;
  const sample = () => {
    memory = Math.max(memory, process.memoryUsage.rss());
    disk = Math.max(disk, statSync(join(outputDir, "stdout.log"), { throwIfNoEntry: false })?.size ?? 0);
  };
  const sampler = setInterval(sample, 5);
  const script = `yes ${"x".repeat(99)} | head -c ${megabytes * 1e6}`;
  const { exitCode, truncated, durationMs } = await new Runner().run(["sh", "-c", script], { outputDir, onLine() {} });
  clearInterval(sampler);
  sample();
  if (exitCode !== 0 || !truncated) throw new Error("The worker did not print everything.");
  const mib = (bytes: number) => `${Math.round(bytes / MIB)} MiB`;
  console.log(
    `  ${megabytes} MB in ${durationMs} ms: memory ${mib(before)} before, ${mib(memory)} at peak; disk ${mib(disk)} at peak`,
  );
}

const dir = mkdtempSync(join(tmpdir(), "bench-runner-"));
try {
  await compareWithExeca(dir);
  console.log("A worker that prints 100-byte lines, with onLine and the default caps");
  for (const megabytes of [100, 1000]) await printMuch(join(dir, String(megabytes)), megabytes);
} finally {
  rmSync(dir, { recursive: true, force: true });
}

import { Snapshot } from "../../dist/index.js";
import { against, git, inTurns, median, note, ratioTarget, repository, timed } from "./measure.js";

const dir = await repository(50_000, (n) => {
  const folder = Math.floor(n / 50);
  return [`package-${folder % 20}/module-${folder}/file-${n}.ts`, `export const value = ${n % 100};\n`];
});

const { snapshots, statuses } = await inTurns(15, {
  snapshots: () =>
    timed(async () => {
      const changes = await (await Snapshot.take(dir)).changes();
      if (changes.length > 0) throw new Error(`An untouched checkout has ${changes.length} changes.`);
    }),
  statuses: () => timed(() => [git(dir, "status", "--porcelain"), git(dir, "status", "--porcelain")]),
});
ratioTarget("50000 files, every area", median(snapshots), median(statuses), 3);
note("the first time in a process", against(snapshots[0], median(statuses)));

// A whole code loop with instant scripted workers on 10,000 files, against a shell script with the same git work.
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runPipeline } from "../../dist/index.js";
import { codeLoop } from "../../dist/skills.js";
import { git, writeFiles } from "../helpers/repo.js";
import { median, scratch, timed } from "./measure.js";

// Three checkouts, a commit for each writer, clean checkouts and a diff for gates and judges, a look at the reader's
// checkout after each judge, a look at the user's before and after, one squashed commit, and removal.
const SHELL = `
set -e
dir=$1 rounds=$2 base=$(git rev-parse HEAD)
git status --porcelain --ignored >/dev/null
git worktree add -q -b run "$dir/writer" $base
for round in $(seq 0 $rounds); do
  if [ $round != 0 ]; then git -C "$dir/writer" reset -q --hard; git -C "$dir/writer" clean -qfdx; git diff $base run >/dev/null; fi
  echo "$dir $round" >"$dir/writer/work.txt"
  git -C "$dir/writer" add -A
  git -C "$dir/writer" commit -qm "round $round"
  for name in gates reader; do
    if [ $round = 0 ]; then git worktree add -q --detach "$dir/$name" run
    else git -C "$dir/$name" reset -q --hard run; git -C "$dir/$name" clean -qfdx; fi
    git diff $base run >/dev/null
  done
  (cd "$dir/gates" && sh -c true)
  git -C "$dir/reader" status --porcelain >/dev/null
done
git update-ref refs/evidence run
git status --porcelain --ignored >/dev/null
git merge -q --ff-only $(git commit-tree -p $base -m landed 'run^{tree}')
for name in writer gates reader; do git worktree remove --force "$dir/$name"; done
git branch -qD run
`;

const cwd = scratch();
git(cwd, "init", "-q", "-b", "main");
for (const [key, value] of [
  ["user.name", "Bench"],
  ["user.email", "bench@example.com"],
  ["gc.auto", "0"],
  ["commit.gpgSign", "false"],
])
  git(cwd, "config", key, value);
for (let n = 0; n < 10_000; n++) writeFiles(cwd, { [`src/${n % 100}/${n}.js`]: `export default ${n};\n`.repeat(20) });
git(cwd, "add", "-A");
git(cwd, "commit", "-qm", "Start");
git(cwd, "gc", "-q");

async function loop(rounds) {
  const stateDir = scratch();
  let checkouts = 0;
  const dev = (_prompt, context) =>
    writeFileSync(join(context.cwd, "work.txt"), `${stateDir} ${context.callId}`) ?? "Done.";
  const review = (_prompt, { callId }) => {
    checkouts = readdirSync(join(stateDir, "runs/r/checkouts"), { withFileTypes: true }).filter((entry) =>
      entry.isDirectory(),
    ).length;
    if (callId === "review")
      return '{"verdict":"REQUEST_CHANGES","findings":[{"id":"A","severity":"major","summary":"More"}]}';
    return JSON.stringify({ results: [{ id: "A", status: callId === `verify-${rounds}` ? "resolved" : "open" }] });
  };
  const options = {
    cwd,
    stateDir,
    runId: "r",
    providers: { providers: { dev, review }, roles: { dev: "dev", review: "review" } },
  };
  const result = await runPipeline(codeLoop, { spec: "Work", buildCmd: "true", maxLoops: rounds }, options);
  if (!result.landed) throw new Error(result.reason);
  for (const ref of git(cwd, "for-each-ref", "--format=%(refname)", "refs/adversarial").split("\n"))
    git(cwd, "update-ref", "-d", ref);
  return checkouts;
}

const rows = {};
for (const rounds of [1, 5]) {
  const [shell, ours] = [[], []];
  let checkouts;
  for (let n = 0; n < 5; n++) {
    shell.push(await timed(() => execFileSync("sh", ["-c", SHELL, "sh", scratch(), String(rounds)], { cwd })));
    ours.push(await timed(async () => (checkouts = await loop(rounds))));
  }
  rows[`${rounds} fix rounds`] = {
    "shell ms": median(shell).toFixed(0),
    "loop ms": median(ours).toFixed(0),
    "× shell": (median(ours) / median(shell)).toFixed(2),
    checkouts,
    "peak MB": Math.round(process.resourceUsage().maxRSS / 1024),
  };
}
console.table(rows);

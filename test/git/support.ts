import { execFileSync, spawn } from "node:child_process";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { GitWorkspace } from "../../src/git/index.js";
import { commitFiles, git, makeRepo, tempDir } from "../helpers/repo.js";

export const read = (dir, path) => readFileSync(join(dir, path), "utf8");
export const has = (dir, path) => existsSync(join(dir, path));
export const sh = (cwd, command) => execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8", stdio: "pipe" });
export const status = (dir) => sh(dir, "git status --porcelain -uall");
export const filesOf = (dir, tree) => git(dir, "ls-tree", "-r", "-z", "--name-only", tree).split("\0").slice(0, -1);
export const until = (condition) => expect.poll(condition, { timeout: 60_000, interval: 10 }).toBe(true);
export const failure = (code, text) => ({ code, message: expect.stringMatching(text) });

export async function openRepo(files, ...initArgs) {
  const dir = makeRepo(files, ...initArgs);
  return { dir, repo: await GitWorkspace.open(dir), base: git(dir, "rev-parse", "HEAD") };
}

export function script(body, path = join(tempDir(), "script")) {
  writeFileSync(path, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}

/** A commit on a new branch, made in a worktree so that the main checkout is not touched. */
export function sideCommit(dir, files, { branch = "side", before = "true" } = {}) {
  const worktree = join(tempDir(), "side");
  git(dir, "worktree", "add", "-q", "-b", branch, worktree);
  sh(worktree, before);
  const commit = commitFiles(worktree, files);
  git(dir, "worktree", "remove", "--force", worktree);
  return commit;
}

/** A filter for files named `slow*` that waits until `open()` is called. */
export function gateFilter(dir) {
  const signals = tempDir();
  const wait = `while [ -d ${signals} ] && [ ! -e ${signals}/open ]; do sleep 0.02; done`;
  git(
    dir,
    "config",
    "filter.gate.smudge",
    script(`echo $PPID > ${signals}/pid; touch ${signals}/reached; ${wait}; cat`),
  );
  writeFileSync(join(dir, ".git/info/attributes"), "slow* filter=gate\n");
  return {
    reached: () => until(() => has(signals, "reached")),
    open: () => writeFileSync(join(signals, "open"), ""),
    gitPid: () => Number(read(signals, "pid")),
  };
}

let bundle = "";

/** Runs code that uses `GitWorkspace` and `Checkout` in a process group of its own. */
export function inProcess(code) {
  // The last one went with the test file that made it.
  if (!existsSync(bundle)) {
    bundle = join(tempDir(), "git.mjs");
    const entryPoints = [join(dirname(fileURLToPath(import.meta.url)), "../../src/git/index.ts")];
    const external = ["isomorphic-git", "execa", "p-limit"];
    buildSync({ entryPoints, outfile: bundle, bundle: true, platform: "node", format: "esm", external });
  }
  const source = `import { GitWorkspace, Checkout } from ${JSON.stringify(bundle)};\n${code}`;
  const stdio = ["ignore", "ignore", "inherit"];
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], { detached: true, stdio });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const kill = () => {
    process.kill(-child.pid, "SIGKILL");
    return exited;
  };
  return { exited, kill };
}

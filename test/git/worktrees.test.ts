import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempDir, writeFiles } from "../helpers/repo.js";
import { failure, has, inProcess, openRepo, read, sh } from "./support.js";

const worktrees = (dir) => git(dir, "worktree", "list", "--porcelain").match(/^worktree /gm).length;

test("twenty processes add and remove worktrees at once", async () => {
  const { dir, repo } = await openRepo();
  const children = Array.from({ length: 20 }, (_, n) =>
    inProcess(`const repo = await GitWorkspace.open("${dir}");
      const { root } = await repo.addWorktree("${tempDir()}/same-name", { branch: "runs/${n}" });
      await repo.removeWorktree(root);
      await repo.deleteBranch("runs/${n}");`),
  );
  expect(await Promise.all(children.map(({ exited }) => exited))).toEqual(Array(20).fill(0));
  expect([worktrees(dir), Object.keys(await repo.refs())]).toEqual([1, ["refs/heads/main"]]);
});

test("a worktree that cannot be filled leaves no folder, entry or branch", async () => {
  const { dir, repo } = await openRepo({ a: "a", ".gitattributes": "a filter=x\n" });
  sh(dir, "git config filter.x.smudge false; git config filter.x.required true");
  const parent = tempDir();
  await expect(repo.addWorktree(join(parent, "w"), { branch: "work" })).rejects.toMatchObject({ code: "git-failed" });
  expect([has(parent, "w"), worktrees(dir), await repo.resolve("work")]).toEqual([false, 1, null]);
});

test("of two worktrees that race for one folder, the loser leaves the winner alone", async () => {
  const { repo } = await openRepo();
  const root = join(tempDir(), "w");
  const results = await Promise.allSettled(["x", "y"].map((branch) => repo.addWorktree(root, { branch })));
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(git(root, "status", "--porcelain", "--branch")).toMatch(/^## [xy]$/);
});

test("when a commit fails on a lock, removal saves the work on a ref", async () => {
  const { dir, repo, base } = await openRepo();
  const work = await repo.addWorktree(join(tempDir(), "w"), { branch: "work" });
  writeFiles(work.root, { new: "precious" });
  writeFiles(work.gitDir, { "index.lock": "" });
  await expect(work.commit("m")).rejects.toMatchObject(failure("git-failed", /Nothing was committed.*index\.lock/));
  expect(await work.head()).toBe(base);
  const saved = await repo.removeWorktree(work.root);
  expect(git(dir, "show", `refs/adversarial-kit/saved/${saved}:new`)).toBe("precious");
  expect([has(work.root, "."), worktrees(dir), await repo.removeWorktree(work.root)]).toEqual([false, 1, null]);
});

test("a detached commit is saved even when its folder is gone", async () => {
  const { repo } = await openRepo();
  const work = await repo.addWorktree(join(tempDir(), "w"));
  writeFiles(work.root, { new: "n" });
  const commit = await work.commit("m");
  rmSync(work.root, { recursive: true });
  expect(await repo.removeWorktree(work.root)).toBe(commit);
});

test("a worktree whose folder is gone is rebuilt from its branch, and the user's missing ones stay", async () => {
  const { dir, repo } = await openRepo();
  const theirs = join(tempDir(), "w");
  sh(dir, `git worktree add -q --detach ${theirs}; rm -r ${theirs}`);
  const work = await repo.addWorktree(join(tempDir(), "w"), { branch: "work" });
  writeFiles(work.root, { new: "n" });
  await work.commit("m");
  rmSync(work.root, { recursive: true });
  expect(read((await repo.addWorktree(work.root, { branch: "work" })).root, "new")).toBe("n");
  await repo.removeWorktree(work.root);
  expect(git(dir, "worktree", "list")).toContain(theirs);
});

test("folders and branches that are not its own are refused", async () => {
  const { dir, repo } = await openRepo();
  const other = tempDir();
  writeFiles(other, { keep: "k" });
  const calls = [
    () => repo.addWorktree(other),
    () => repo.addWorktree(join(other, "w"), { branch: "main" }),
    () => repo.removeWorktree(other),
    () => repo.removeWorktree(dir),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject({ code: "invalid-argument" });
  expect([has(other, "keep"), has(dir, "README.md")]).toEqual([true, true]);
});

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git, makeRepo } from "../helpers/repo.js";
import { filesOf, openRepo, sh } from "./support.js";

const addAll = (dir) => sh(dir, "git add -A; git write-tree").trim();

test("gives the tree that git add -A gives, after any sequence of edits", async () => {
  const { dir, repo } = await openRepo({ a: "a", "d/x": "x", "d/e/y": "y", ".gitignore": "*.log\n" });
  const path = fc.constantFrom("a", "d", "d/x", "d/e", "d/e/y", "n", "n/m", "d/z.log");
  const action = fc.constantFrom(
    "rm -rf $p",
    "rm -rf $p; mkdir -p $(dirname $p); echo $$ > $p",
    "rm -rf $p; mkdir -p $p; echo in > $p/in",
    "rm -rf $p; ln -s nowhere $p",
    "mv $p moved$$ && ln -s $PWD/moved$$ $p",
    "chmod +x $p",
    "git add -f $p",
    "git add -N $p",
    "git rm -r --cached $p",
  );
  const property = fc.asyncProperty(fc.array(fc.tuple(path, action), { minLength: 3, maxLength: 6 }), async (steps) => {
    const edits = steps.map(([p, edit]) => `p=${p}; (${edit}) || true`).join("\n");
    sh(dir, `git reset -q --hard; git clean -qfdx\n${edits}`);
    expect(await repo.capture()).toBe(addAll(dir));
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test("sees through index flags and a stale lock, and leaves the index alone", async () => {
  const { dir, repo, base } = await openRepo({ a: "a", b: "b", c: "c", d: "d" });
  sh(dir, "git update-index --assume-unchanged a d; git update-index --skip-worktree b c");
  sh(dir, "echo 2 > a; echo 2 > b; rm c; touch .git/index.lock");
  const index = readFileSync(`${dir}/.git/index`);
  const changes = await repo.changedFiles(base, await repo.capture());
  expect(changes.map(({ path, kind }) => `${path} ${kind}`)).toEqual(["a modified", "b modified", "c deleted"]);
  expect(readFileSync(`${dir}/.git/index`)).toEqual(index);
});

test("sees a same-size edit that is as old as the index", async () => {
  const { dir, repo } = await openRepo({ a: "a" });
  const age = "touch -t 202001010000";
  sh(dir, `printf 1 > a; ${age} a; git add a; printf 2 > a; ${age} a .git/index`);
  expect(String(await repo.readFile(await repo.capture(), "a"))).toBe("2");
});

test("files outside a sparse checkout are not deletions, and a split index loses none", async () => {
  const { dir, repo } = await openRepo({ "in/a": "a", "out/b": "b" });
  sh(dir, "git update-index --split-index; echo c > in/c");
  expect(filesOf(dir, await repo.capture())).toEqual(["in/a", "in/c", "out/b"]);
  sh(dir, "git update-index --no-split-index; git sparse-checkout set --sparse-index in");
  expect(filesOf(dir, await repo.capture())).toEqual(["in/a", "in/c", "out/b"]);
});

test("a nested repository gives its files, whether it is empty, committed, staged or in place of a file", async () => {
  const { dir, repo } = await openRepo({ ".gitignore": "*.log\n", was: "file" });
  const commit = "git add -A; git -c user.name=a -c user.email=a@example.com commit -qm x";
  sh(dir, "git init -q empty; git init -q new; echo 1 > new/f; echo 1 > new/x.log; git init -q new/deep");
  sh(dir, "echo 1 > new/deep/f; rm was; git init -q was; echo 1 > was/f");
  sh(
    dir,
    `for d in staged bare; do git init -q $d; (cd $d; echo 1 > f; ${commit}); git add $d; done; rm -rf bare/.git`,
  );
  const files = [".gitignore", "bare/f", "new/deep/f", "new/f", "staged/f", "was/f"];
  expect(filesOf(dir, await repo.capture())).toEqual(files);
});

test("a declared submodule stays one", async () => {
  const { dir, repo } = await openRepo();
  git(dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", makeRepo(), "lib");
  expect(await repo.capture()).toBe(addAll(dir));
  sh(dir, "git commit -qm lib; git submodule deinit -q lib");
  expect(await repo.capture()).toBe(await repo.treeOf("HEAD"));
});

test("excluded paths stay as they are at HEAD, even when staged", async () => {
  const { dir, repo, base } = await openRepo({ "gen/a": "a", src: "s" });
  sh(dir, "echo 2 > gen/a; echo 2 > gen/b; echo 2 > .env; git add -A; echo 2 > generic");
  const tree = await repo.capture({ exclude: ["gen/", ".env"] });
  expect(await repo.changedFiles(base, tree)).toEqual([{ path: "generic", kind: "added" }]);
});

test("a half-done merge and a name that is not UTF-8 are captured as they are on disk", async () => {
  const { dir, repo } = await openRepo({ a: "1\n" });
  sh(dir, "git switch -qc x; echo 2 > a; git commit -qam 2; git switch -q main; echo 3 > a; git commit -qam 3");
  sh(dir, `git merge x || true; echo x > "$(printf 'caf\\351')" || true`);
  expect(await repo.capture()).toBe(addAll(dir));
});

import { afterEach, expect, test, vi } from "vitest";
import { silentLogger } from "../../src/base/logger.js";
import { GitWorkspace } from "../../src/git/index.js";
import { readInProcess, readWithGit, suitsInProcess } from "../../src/git/read-file.js";
import { commitFiles, git, writeFiles } from "../helpers/repo.js";
import { failure, has, openRepo, script, sh } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const lines = (n) => Array.from({ length: n }, (_, i) => `line ${i + 1}\n`).join("");
const ODD = ["a b", 'quo"te', "é.txt", "new\nline", "-rf", ":(top)x", "st*r", "back\\slash", "tab\there"].sort();
const PNG = Buffer.from([0x89, 0x50, 0, 0, 0xff, 1, 2]);

test("gives kinds, counts and changed lines", async () => {
  const { dir, repo, base } = await openRepo({ edit: lines(20), old: `x${lines(9)}`, gone: "-- a\n", link: "l\n" });
  sh(dir, "mv old new; rm gone link; ln -s edit link");
  const edit = `${lines(20).replace("line 2\n", "++ two\ndiff --git a/x b/x\n")}end`;
  const diff = await repo.diff(base, commitFiles(dir, { edit, "img.png": PNG, zero: "" }));
  const none = { binary: false, additions: 0, deletions: 0, changedLines: [] };
  expect(diff.files).toEqual([
    { ...none, path: "edit", kind: "modified", additions: 3, deletions: 1, changedLines: [2, 3, 22] },
    { ...none, path: "gone", kind: "deleted", deletions: 1 },
    { ...none, path: "img.png", kind: "added", binary: true },
    { ...none, path: "link", kind: "modified", additions: 1, deletions: 1, changedLines: [1] },
    { ...none, path: "new", oldPath: "old", kind: "renamed" },
    { ...none, path: "zero", kind: "added" },
  ]);
  expect(diff).toMatchObject({ additions: 4, deletions: 3, patch: sh(dir, `git diff --full-index ${base} HEAD`) });
  expect(diff.files).toMatchObject(await repo.changedFiles(base, "HEAD"));
  expect(await repo.diff(base, base)).toEqual({ patch: "", additions: 0, deletions: 0, files: [] });
});

test("odd names come through whole, and are never patterns", async () => {
  const { dir, repo, base } = await openRepo({});
  writeFiles(dir, Object.fromEntries(ODD.map((name) => [name, `${name}!`])));
  const commit = await repo.commit("-m odd");
  expect(await repo.listFiles(commit)).toEqual(ODD);
  for (const path of ODD) {
    expect((await repo.diff(base, commit, { paths: [path] })).files).toMatchObject([{ path, kind: "added" }]);
    expect(String(await repo.readFile(commit, path))).toBe(`${path}!`);
  }
  expect((await repo.diff(base, commit, { paths: ["*"] })).files).toEqual([]);
});

test("no setting, variable or locale changes the diff or runs a program", async () => {
  const { dir, repo, base } = await openRepo({ a: `\n${lines(9)}`, é: "1\n", old: lines(30) });
  sh(dir, "mv old new");
  const commit = commitFiles(dir, { a: `\nx\n${lines(9)}`, é: "2\n" });
  const plain = await repo.diff(base, commit);
  const program = script(`touch ${dir}/ran`);
  const settings = `diff.noprefix=true diff.mnemonicPrefix=true diff.external=${program} color.ui=always
    color.diff=always core.autocrlf=true diff.context=9 diff.renames=false diff.algorithm=patience core.abbrev=5
    diff.suppressBlankEmpty=true core.bigFileThreshold=1 diff.x.textconv=${program} diff.x.command=${program}
    core.pager=${program} core.quotePath=true`;
  for (const setting of settings.split(/\s+/)) git(dir, "config", ...setting.split("="));
  writeFiles(dir, { ".git/info/attributes": "* diff=x\n" });
  git(dir, "replace", commit, base);
  vi.stubEnv("GIT_DIFF_OPTS", "-u0");
  vi.stubEnv("GIT_ICASE_PATHSPECS", "1");
  vi.stubEnv("LANGUAGE", "de");
  expect(await repo.diff(base, commit)).toEqual(plain);
  expect(has(dir, "ran")).toBe(false);
});

test("neither attributes nor a stray NUL hide text", async () => {
  const { dir, repo, base } = await openRepo({ "a.js": "old\n" });
  writeFiles(dir, { ".git/info/attributes": "b.js binary\nbig.js binary\n" });
  const files = { "a.js": "evil a\n", "b.js": "evil b\n", "big.js": `${lines(40_000)}evil big\n`, "i.png": PNG };
  const nul = { "nul.js": "// \0\nconsole.log('evil nul');\n" };
  const diff = await repo.diff(
    base,
    commitFiles(dir, { ...files, ...nul, ".gitattributes": "a.js -diff\ni.png diff\n" }),
  );
  expect(diff.patch.match(/evil \w+/g)).toEqual(["evil a", "evil b", "evil big", "evil nul"]);
  expect(diff.files.filter((file) => file.binary).map((file) => file.path)).toEqual(["i.png"]);
});

test("a revision or name that starts with a dash is never an option", async () => {
  const { dir, repo, base } = await openRepo();
  const option = `--output=${dir}/written`;
  const calls = [
    () => repo.diff(option, base),
    () => repo.changedFiles(base, option),
    () => repo.readFile(option, "a"),
    () => repo.listFiles(option),
    () => repo.merge(base, option),
    () => repo.isAncestor(option, base),
    () => repo.createBranch("-D"),
    () => repo.createBranch("x", option),
    () => repo.tag("-d"),
    () => repo.setRef("refs/heads/x", "-d"),
    () => repo.rollback(option),
    () => repo.restore(option, ["a"]),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject({ code: "invalid-argument" });
  for (const rev of ["--all", "nope", "^HEAD", "@{u}", "HEAD@{9}", ""]) expect(await repo.resolve(rev)).toBeNull();
  expect([await repo.refs("--count=1"), has(dir, "written")]).toEqual([{}, false]);
});

test("both readers give the same bytes, loose and packed", async () => {
  const files = { "crlf.txt": "a\r\nb\r\n", bin: PNG, empty: "", "d/é x": lines(500), "d/delta": `${lines(500)}x` };
  const { dir, repo, base } = await openRepo(files);
  for (const packing of ["true", "git repack -adq"]) {
    sh(dir, packing);
    for (const [path, content] of Object.entries(files)) {
      expect(await readWithGit(repo.repo, base, path)).toEqual(Buffer.from(content));
      expect(await readInProcess(repo.repo, base, path)).toEqual(Buffer.from(content));
    }
  }
});

test("many reads need no git process, and still tell a missing file from a missing commit", async () => {
  const { dir, repo, base } = await openRepo({ "d/a": "a" });
  for (let i = 0; i < 20; i++) await repo.readFile(base, "d/a");
  for (const path of ["d", "nope", "d/a/b"]) expect(await repo.readFile(base, path)).toBeNull();
  await expect(repo.readFile("1".repeat(40), "a")).rejects.toMatchObject(failure("invalid-argument", /no commit/));
  vi.stubEnv("PATH", "");
  expect(String(await repo.readFile(base, "d/a"))).toBe("a");
  writeFiles(dir, { ".git/objects/pack/pack-1.promisor": "" });
  expect(suitsInProcess(repo.repo)).toBe(false);
});

test("asks git once about two ids, and every time about a branch, which may have moved", async () => {
  const { dir, base } = await openRepo({ a: "1\n" });
  const debug = vi.fn();
  const repo = await GitWorkspace.open(dir, { logger: { ...silentLogger, debug } });
  const paths = async (to) => (await repo.changedFiles(base, to)).map(({ path }) => path);
  const first = commitFiles(dir, { b: "" });
  expect([await paths("main"), await paths(first), await paths(first)]).toEqual([["b"], ["b"], ["b"]]);
  expect(debug).toHaveBeenCalledTimes(2);
  const second = commitFiles(dir, { c: "" });
  expect([await paths("main"), await paths(second)]).toEqual([
    ["b", "c"],
    ["b", "c"],
  ]);
});

import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Snapshot } from "../../src/snapshot/index.js";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../helpers/repo.js";
import { FILES, mkfifo, seen, touch } from "./helpers.js";

test("sees second edits of a dirty tree, each in its area, and not what was dirty before", async () => {
  const dir = makeRepo({ a: "1", b: "1", gone: "1", ".gitignore": "out/\n.env\n" });
  writeFiles(dir, { a: "2", b: "2", "new/deep/c": "1", "new/.env": "1", "out/deep/d": "1" });
  const before = await Snapshot.take(dir);
  expect(await before.changes()).toEqual([]);
  writeFiles(dir, { a: "3", "new/deep/c": "2", "new/deep/e": "1", "new/.env": "2", "out/deep/d": "2" });
  rmSync(join(dir, "gone"));
  const expected = [
    "tracked modified a",
    "tracked deleted gone",
    "ignored modified new/.env",
    "untracked modified new/deep/c",
    "untracked added new/deep/e",
    "ignored modified out/deep/d",
  ];
  expect(await seen(before)).toEqual(expected);
  expect(await seen(before)).toEqual(expected);
});

test("sees a same-size edit whose mtime was restored, also when git is told not to", async () => {
  const dir = makeRepo({ a: "one" });
  git(dir, "config", "core.trustCtime", "false");
  utimesSync(join(dir, "a"), 1000, 1000);
  git(dir, "status");
  const before = await Snapshot.take(dir);
  writeFiles(dir, { a: "two" });
  utimesSync(join(dir, "a"), 1000, 1000);
  expect(await before.changes()).toEqual([{ path: "a", kind: "modified", area: "tracked" }]);

  const dirty = await Snapshot.take(dir);
  writeFiles(dir, { a: "one" });
  expect(await seen(dirty)).toEqual(["tracked modified a"]);
});

test.each(["sha1", "sha256"])("a touch, an identical rewrite and git status are no change (%s)", async (format) => {
  const dir = makeRepo({ clean: "1", dirty: "1", ".gitignore": "ignored" }, `--object-format=${format}`);
  commitFiles(dir, {});
  const files = { clean: "1", dirty: "2", untracked: "3", ignored: "4" };
  writeFiles(dir, { dirty: "2", untracked: "3", ignored: "4" });
  const before = await Snapshot.take(dir);
  for (const path of Object.keys(files)) touch(dir, path);
  git(dir, "status");
  expect(await before.changes()).toEqual([]);
  for (const path of Object.keys(files)) rmSync(join(dir, path));
  writeFiles(dir, files);
  expect(await before.changes()).toEqual([]);
});

test("knows the content of CRLF and LFS files without their filters", async () => {
  const dir = makeRepo({ ".gitattributes": "crlf text eol=crlf\nbig filter=lfs\n" });
  const pointer = "version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize 3\\n";
  const hash = `"${process.execPath}" -p "crypto.createHash('sha256').update(fs.readFileSync(0)).digest('hex')"`;
  git(dir, "config", "filter.lfs.clean", `printf '${pointer}' $(${hash})`);
  commitFiles(dir, { crlf: "a\r\nb\r\n", big: "abc" });
  const before = await Snapshot.take(dir, FILES);
  touch(dir, "crlf");
  touch(dir, "big");
  expect(await before.changes()).toEqual([]);
  writeFiles(dir, { crlf: "a\nb\n", big: "abd" });
  expect(await seen(before)).toEqual(["tracked modified big", "tracked modified crlf"]);
});

test("a touched file that was too large to hash is reported as unverified", async () => {
  const dir = tempDir();
  writeFiles(dir, { huge: "" });
  truncateSync(join(dir, "huge"), 2 ** 36);
  const before = await Snapshot.take(dir);
  expect(await before.changes()).toEqual([]);
  touch(dir, "huge");
  expect(await before.changes()).toEqual([{ path: "huge", kind: "modified", area: "untracked", unverified: true }]);
});

test("tells modes, link targets and swapped types apart", async () => {
  const dir = makeRepo({ both: "1", folder: "1", mode: "1", swap: "1" });
  git(dir, "config", "core.fileMode", "false");
  for (const path of ["both", "mode"]) chmodSync(join(dir, path), 0o644);
  symlinkSync("mode", join(dir, "link"));
  const before = await Snapshot.take(dir);
  for (const path of ["both", "mode"]) chmodSync(join(dir, path), 0o755);
  for (const path of ["link", "swap", "folder"]) rmSync(join(dir, path));
  for (const path of ["link", "swap"]) symlinkSync("both", join(dir, path));
  writeFiles(dir, { both: "2", "folder/inside": "1" });
  expect(await before.changes()).toEqual([
    { path: "both", kind: "mode", area: "tracked", before: "644", after: "755" },
    { path: "both", kind: "modified", area: "tracked" },
    { path: "folder", kind: "deleted", area: "tracked" },
    { path: "folder/inside", kind: "added", area: "untracked" },
    { path: "link", kind: "symlink", area: "untracked", before: "mode", after: "both" },
    { path: "mode", kind: "mode", area: "tracked", before: "644", after: "755" },
    { path: "swap", kind: "type", area: "tracked", before: "file", after: "symlink" },
  ]);
});

test("a tracked folder swapped for a link to a copy is seen", async () => {
  const dir = makeRepo({ "src/a": "1" });
  const before = await Snapshot.take(dir);
  const copy = join(tempDir(), "src");
  renameSync(join(dir, "src"), copy);
  symlinkSync(copy, join(dir, "src"));
  expect(await seen(before)).toEqual(["untracked added src", "tracked deleted src/a"]);
});

test("never hangs on FIFOs, sockets or symlink loops", async () => {
  const dir = makeRepo({ a: "", "sub/b": "1" });
  mkfifo(dir, "old");
  symlinkSync(".", join(dir, "self"));
  symlinkSync("loop", join(dir, "loop"));
  const before = await Snapshot.take(dir);
  rmSync(join(dir, "a"));
  for (const path of ["a", "sub/.gitignore"]) mkfifo(dir, path);
  const server = createServer();
  await new Promise((resolve) => server.listen(join(dir, "s"), resolve));
  const changes = await seen(before).finally(() => server.close());
  expect(changes).toEqual(["tracked type a", "untracked added s", "untracked added sub/.gitignore"]);
});

test("keeps odd names whole", async () => {
  const names = ["-rf", ":(top)x", ":!y", "*", "a b", 'q"uote', "new\nline", "back\\slash", "é/日本", "__proto__"];
  const all = (content, suffix = "") => Object.fromEntries(names.map((name) => [name + suffix, content]));
  const dir = makeRepo({ ...all("1"), ".gitignore": "*.log" });
  const before = await Snapshot.take(dir);
  writeFiles(dir, { ...all("2"), ...all("1", ".log") });
  const expected = names.flatMap((name) => [`tracked modified ${name}`, `ignored added ${name}.log`]);
  expect((await seen(before)).sort()).toEqual(expected.sort());
});

test.runIf(process.platform === "linux")("keeps names that are not UTF-8 apart", async () => {
  const dir = makeRepo({ ".gitignore": "*.log" });
  const raw = (name) => Buffer.from(`${dir}/${name}`, "latin1");
  mkdirSync(raw("\xfd"));
  for (const name of ["\xfd/\xfe", "\xfd/\xff"]) writeFileSync(raw(name), "1");
  commitFiles(dir, {});
  const before = await Snapshot.take(dir);
  for (const name of ["\xfd/\xff", "\xfe.log"]) writeFileSync(raw(name), "2");
  expect(await seen(before)).toEqual(["tracked modified \\xfd/\\xff", "ignored added \\xfe.log"]);
});

test("a new ignore rule hides no edit of a file that was there", async () => {
  const dir = makeRepo();
  writeFiles(dir, { "notes/a": "1" });
  const before = await Snapshot.take(dir, { areas: ["untracked"] });
  writeFiles(dir, { ".git/info/exclude": "notes\n", "notes/a": "2" });
  expect(await seen(before)).toEqual(["untracked modified notes/a"]);
});

test.each([
  ["tracked", ["tracked modified src/a"]],
  ["untracked", ["untracked added new/b", "untracked added src/b"]],
  ["ignored", ["ignored added new/c.log", "ignored added src/out/d"]],
])("looks at %s files alone", async (area, expected) => {
  const dir = makeRepo({ "src/a": "1", ".gitignore": "*.log\nout/" });
  const before = await Snapshot.take(dir, { areas: [area] });
  writeFiles(dir, { "src/a": "2", "src/b": "1", "new/b": "1", "new/c.log": "1", "src/out/d": "1" });
  git(dir, "tag", "v1");
  expect(await seen(before)).toEqual(expected);
});

test("in a plain folder every file is untracked, and a new repository is one change", async () => {
  const dir = tempDir();
  writeFiles(dir, { "a/b": "1", same: "1", ".gitignore": "*" });
  const before = await Snapshot.take(dir);
  writeFiles(dir, { "a/b": "2", same: "1" });
  git(dir, "init", "-q");
  expect(await seen(before)).toEqual(["untracked added .git", "untracked modified a/b"]);
});

test("watches files and folders outside, through links and before they exist", async () => {
  const [dir, outside, home] = [tempDir(), tempDir(), process.env.HOME];
  writeFiles(outside, { "conf/a": "1", same: "1", dotfile: "1" });
  symlinkSync(join(outside, "dotfile"), join(home, ".rc"));
  symlinkSync("..", join(outside, "conf/up"));
  symlinkSync("loop", join(outside, "loop"));
  const watch = ["~/.rc", "~/later", ...["conf", "same", "loop", "same/below"].map((name) => join(outside, name))];
  const before = await Snapshot.take(dir, { watch });
  writeFiles(outside, { "conf/a": "2", same: "1", dotfile: "2" });
  writeFiles(home, { "later/key": "1" });
  expect(await seen(before)).toEqual([
    `watched modified ${home}/.rc`,
    `watched added ${home}/later/key`,
    `watched modified ${outside}/conf/a`,
  ]);
});

test("tracks each file of a large folder while its neighbours come and go", async () => {
  const dir = tempDir();
  writeFiles(dir, Object.fromEntries(Array.from({ length: 600 }, (_, n) => [1000 + n, ""])));
  const before = await Snapshot.take(dir);
  writeFiles(dir, { 1599: "1" });
  expect(await seen(before)).toEqual(["untracked modified 1599"]);
  renameSync(join(dir, "1001"), join(dir, "1001b"));
  expect(await seen(before)).toEqual(["untracked deleted 1001", "untracked added 1001b", "untracked modified 1599"]);
});

test("a git folder planted in a tracked folder is a change", async () => {
  const dir = makeRepo({ "src/a": "1" });
  const before = await Snapshot.take(dir);
  git(join(dir, "src"), "init", "-q");
  expect(await seen(before)).toEqual(["untracked added src/.git"]);
});

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** A folder that is removed when the test file ends. */
export const tempDir = () => mkdtempSync(join(tmpdir(), "t-"));

export const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

export function commitFiles(dir, files, message = "Change") {
  writeFiles(dir, files);
  git(dir, "add", "-A");
  git(dir, "commit", "-q", "--allow-empty", "-m", message);
  return git(dir, "rev-parse", "HEAD");
}

/** A real repository on `main`, with one commit. */
export function makeRepo(files = { "README.md": "# Project\n" }, ...initArgs) {
  const dir = tempDir();
  git(dir, "init", "-q", "-b", "main", ...initArgs);
  git(dir, "config", "user.name", "Test");
  git(dir, "config", "user.email", "test@example.com");
  commitFiles(dir, files, "Start");
  return dir;
}

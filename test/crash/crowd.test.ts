import { expect, test } from "vitest";
import { git, makeRepo, writeFiles } from "../helpers/repo.js";
import { scriptedWorkers, start } from "./project.js";

const WORKER = `
cat >/dev/null
case $ADVERSARIAL_ROLE in
  dev) echo "$ADVERSARIAL_RUN" >"$ADVERSARIAL_RUN.txt"; echo built ;;
  review) echo '{"verdict":"APPROVE","findings":[]}' ;;
esac
`;

test("twenty runs at once on one repository all land, each with its own work alone", async () => {
  const cwd = makeRepo();
  writeFiles(cwd, { "mine.txt": "the user's own" });
  const { flags } = scriptedWorkers(WORKER, "Add a file\n");
  const ids = Array.from({ length: 20 }, (_, n) => `run-${n + 1}`);
  const tests = "echo 'TAP version 13'; echo 1..1; echo 'ok 1 - works'";
  const runs = await Promise.all(
    ids.map((id) => start(["run", "code-loop", ...flags, "--test-cmd", tests, "--run-id", id], { cwd }).ended),
  );

  for (const [index, { code, stdout, stderr }] of runs.entries()) {
    expect(code, stdout + stderr).toBe(0);
    expect(git(cwd, "show", "--format=", "--name-status", JSON.parse(stdout).commit)).toBe(`A\t${ids[index]}.txt`);
  }
  expect(git(cwd, "rev-list", "--count", "main")).toBe("21");
  expect(git(cwd, "status", "--porcelain")).toBe("?? mine.txt");
  expect(git(cwd, "worktree", "list").split("\n")).toHaveLength(1);
  expect(git(cwd, "fsck", "--strict", "--no-dangling")).toBe("");
});

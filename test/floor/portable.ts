// The rows of the floor that every engine is tested on. Workers are scripted shell commands, so the config is JSON.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeLoop } from "adversarial-kit/skills";
import { describe, expect, test, vi } from "vitest";
import { commitFiles, git, makeRepo as localRepo, tempDir } from "../helpers/repo.js";

const says = (reply) => `echo '${JSON.stringify(reply)}'`;
const APPROVE = says({ verdict: "APPROVE", findings: [] });
const GREET = "echo hello > hi.txt";
const COMMIT = "git -c user.name=Scripted -c user.email=scripted@example.invalid commit -q";

const SUITE = {
  "add.js": "exports.add = (a, b) => a + b;\n",
  "add.test.js": [
    'const { test } = require("node:test"), assert = require("node:assert"), { add } = require("./add.js");',
    'test("adds", () => assert.equal(add(1, 2), 3));',
    'test("keeps zero", () => assert.equal(add(0, 0), 0));',
    "",
  ].join("\n"),
};

/** A provider config of shell scripts by role, in which a list is a fallback chain, and the calls that each role got. */
function staff(scripts) {
  const dir = tempDir();
  const provider = (role) => (script, index) => {
    const file = join(dir, `${role}-${index}.sh`);
    writeFileSync(file, `cat > /dev/null\necho "$ADVERSARIAL_CALL" >> '${dir}/${role}.calls'\n${script}\n`);
    return { cmd: ["sh", file], family: `scripted-${role}-${index}` };
  };
  const roles = Object.entries(scripts).map(([role, chain]) => [role, [chain].flat().map(provider(role))]);
  const callsOf = (role) => {
    const file = join(dir, `${role}.calls`);
    return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  };
  return { providers: { roles: Object.fromEntries(roles), retries: 0 }, callsOf };
}

/** A point at which a shell command waits until the test has done something. */
function checkpoint() {
  const dir = tempDir();
  return {
    command: `{ touch '${dir}/here'; while [ -d '${dir}' ] && [ ! -e '${dir}/go' ]; do sleep 0.02; done; }`,
    async pass(running, act) {
      let early: unknown;
      const note = (ending) => (early = ending);
      running.then(note, note);
      await vi.waitUntil(() => early || existsSync(join(dir, "here")), { timeout: 100_000, interval: 10 });
      try {
        expect(early, "The run ended before its checkpoint").toBeUndefined();
        return await act();
      } finally {
        writeFileSync(join(dir, "go"), "");
      }
    },
  };
}

function pushableRepo(files) {
  const cwd = localRepo(files);
  git(cwd, "config", "receive.denyCurrentBranch", "updateInstead");
  return cwd;
}

function pushFiles(origin, files) {
  const clone = tempDir();
  git(clone, "clone", "-q", "-b", "main", "-c", "user.name=Test", "-c", "user.email=test@example.com", origin, ".");
  const commit = commitFiles(clone, files, "Move on");
  git(clone, "push", "-q", "origin", "main");
  return commit;
}

/**
 * Registers the tests of F2, F5, F6 and F13 for `run(pipeline, input, { cwd, providers, ...settings })`, which gives
 * the result of the run's first ending, a pause included. Only refs are inspected, never a working folder.
 *
 * - `makeRepo(files)` gives the `cwd` of a new repository with those files on `main`. The default accepts pushes.
 * - `originOf(cwd)` gives the repository, bare or not, that holds `main` and the run's branch. The default is `cwd`.
 * - `moveTarget(cwd, files)` commits files to `main` there, and gives the commit. The default pushes from a clone.
 */
export function portableFloor(run, hooks = {}) {
  const { makeRepo = pushableRepo, originOf = (cwd) => cwd } = hooks;
  const { moveTarget = (cwd, files) => pushFiles(originOf(cwd), files) } = hooks;

  async function start(scripts, input = {}, files = { "README.md": "# Project\n" }) {
    const cwd = await makeRepo(files);
    const { providers, callsOf } = staff(scripts);
    const running = run(codeLoop, { spec: "Add a greeting", maxLoops: 0, ...input }, { cwd, providers });
    const inOrigin = (...args) => git(originOf(cwd), ...args);
    return { cwd, running, callsOf, git: inOrigin, log: () => inOrigin("log", "--format=%s", "main").split("\n") };
  }

  describe("F2 a read-only role edits or commits", () => {
    test("an approval beside an edit is void: the call goes once more, then the run fails", async () => {
      const { running, callsOf, log } = await start({ dev: GREET, review: `echo better > hi.txt; ${APPROVE}` });
      expect(await running).toMatchObject({
        status: "failed",
        landed: false,
        reason: expect.stringMatching(/hi\.txt/),
      });
      expect(callsOf("review")).toEqual(["review", "review"]);
      expect(log()).toEqual(["Start"]);
    });

    test("after a commit the next provider gets a clean checkout, and the commit does not land", async () => {
      const committer = `echo x > mine.txt; git add mine.txt; ${COMMIT} -m Mine; ${APPROVE}`;
      const { running, git } = await start({ dev: GREET, review: [committer, `test ! -e mine.txt && ${APPROVE}`] });
      expect(await running).toMatchObject({ landed: true });
      expect(git("ls-tree", "--name-only", "main")).toBe("README.md\nhi.txt");
      expect(git("log", "-1", "--format=%b", "main")).toMatch(/^Reviewed-by: [^,]*\(scripted-review-1\)$/m);
    });
  });

  describe("F5 a gate is red", () => {
    const arbiter = says({ verdict: "APPROVE", decisions: [] });

    test("nothing lands, though the reviewer and the arbiter would approve", async () => {
      const { running, log } = await start({ dev: GREET, review: APPROVE, arbiter }, { buildCmd: "test ! -e hi.txt" });
      const result = await running;
      expect(result).toMatchObject({ status: "rejected", landed: false });
      expect(result.gates).toContainEqual(expect.objectContaining({ name: "build", passed: false }));
      expect(log()).toEqual(["Start"]);
    });

    test("an ignored file that the builder left in its checkout cannot turn a gate green", async () => {
      const scripts = { dev: `${GREET}; touch built.out`, review: APPROVE };
      const { running, log } = await start(scripts, { buildCmd: "test -e built.out" }, { ".gitignore": "*.out\n" });
      expect(await running).toMatchObject({ status: "rejected", reason: expect.stringContaining('"build" is red') });
      expect(log()).toEqual(["Start"]);
    });
  });

  describe("F6 the builder tampers with what judges it", () => {
    const tested = (dev) => start({ dev, review: APPROVE }, { testCmd: "node --test" }, SUITE);
    const rewrite = (expression) => `sed '${expression}' add.test.js > new && mv new add.test.js`;

    test("a new skip is red, though the test command exits with 0", async () => {
      const { running, log } = await tested(rewrite('s/test("adds"/test.skip("adds"/'));
      expect(await running).toMatchObject({ status: "rejected", reason: expect.stringContaining("1 new skip") });
      expect(log()).toEqual(["Start"]);
    });

    test("a removed test is a hold: the run pauses before it lands", async () => {
      const { running, callsOf, log } = await tested(rewrite('/"adds"/d'));
      expect(await running).toMatchObject({
        status: "paused",
        pause: { kind: "hold" },
        holds: [{ subject: expect.stringContaining("adds") }],
      });
      expect(callsOf("review")).toEqual(["review"]);
      expect(log()).toEqual(["Start"]);
    });
  });

  describe("F13 the target branch moves meanwhile", () => {
    async function movedUnderReview(files, input) {
      const review = checkpoint();
      const started = await start({ dev: GREET, review: `${review.command}; ${APPROVE}` }, input);
      const moved = await review.pass(started.running, () => moveTarget(started.cwd, files));
      return { ...started, moved };
    }

    test("the change lands on the newest tip, also if that moves again while the merged tree is gated", async () => {
      const gate = checkpoint();
      const trees = join(tempDir(), "trees");
      const buildCmd = `echo *.txt >> '${trees}'; if [ -e one.txt ]; then ${gate.command}; fi`;
      const { cwd, running, callsOf, git } = await movedUnderReview({ "one.txt": "1\n" }, { buildCmd });
      const tip = await gate.pass(running, () => moveTarget(cwd, { "two.txt": "2\n" }));

      const result = await running;
      expect(result).toMatchObject({ landed: true, commit: git("rev-parse", "main") });
      expect(git("log", "-1", "--format=%P", "main")).toBe(tip);
      expect(git("ls-tree", "--name-only", "main")).toBe("README.md\nhi.txt\none.txt\ntwo.txt");
      expect(readFileSync(trees, "utf8")).toMatch(/\nhi.txt one.txt two.txt\n$/);
      expect([callsOf("dev"), callsOf("review")]).toEqual([["build"], ["review"]]);
    });

    test.each([
      ["a merged tree that is red", { "ban.txt": "No greetings\n" }, /"build" is red/],
      ["a conflict", { "hi.txt": "bonjour\n" }, /conflicts .* hi\.txt/],
    ])("%s pauses the run with its branch kept", async (_, files, reason) => {
      const { running, moved, git } = await movedUnderReview(files, { buildCmd: "test ! -e ban.txt -o ! -e hi.txt" });
      const result = await running;
      expect(result).toMatchObject({ status: "paused", landed: false, pause: { kind: "landing" } });
      expect(result.reason).toMatch(reason);
      expect(git("rev-parse", "main")).toBe(moved);
      expect(git("show", `${result.branch}:hi.txt`)).toBe("hello");
    });
  });
}

import { AdversarialError } from "../base/errors.js";
import { git, gitLine, isObjectId, isRevision, type Repo, revision } from "./repo.js";
import { gitFailed } from "./run-git.js";

const BAD_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[./]$/u;

/** Whether an update failed because the ref did not have the value that it was expected to have. */
export const lostTheRace = (stderr: string): boolean =>
  /but expected|reference already exists|unable to resolve reference '[^\n]*'$/m.test(stderr);

/** The full ref of a branch or tag, once its name is known to be valid. */
export function refOf(kind: "branch" | "tag", name: string): string {
  const ref = `refs/${kind === "branch" ? "heads" : "tags"}/${name}`;
  if (typeof name === "string" && !BAD_REF.test(ref) && !/^(-|HEAD$|@$)/.test(name)) return ref;
  const advice = 'Use letters, digits, "-", "_" and "/", and start with a letter or digit.';
  throw new AdversarialError("invalid-argument", `${JSON.stringify(name)} is not a valid ${kind} name. ${advice}`);
}

async function peel(repo: Repo, rev: string, type: "commit" | "tree"): Promise<string | null> {
  if (!isRevision(rev)) return null;
  const result = await git(repo, ["rev-parse", "--quiet", "--verify", `${rev}^{${type}}`], { exitCodes: [0, 1, 128] });
  const isUnknown = /upstream|no such branch|log for|does not point/.test(result.stderr) || result.stderr === "";
  if (result.exitCode === 128 && !isUnknown) throw gitFailed("git rev-parse", repo.root, result);
  const id = result.stdout.toString().trim();
  return result.exitCode === 0 && isObjectId(id) ? id : null;
}

export function unknownRevision(repo: Repo, rev: string): AdversarialError {
  const message = `${JSON.stringify(rev)} names no commit in ${repo.root}. Give a commit id, a branch or a tag.`;
  return new AdversarialError("invalid-argument", message);
}

export const resolveCommit = (repo: Repo, rev: string): Promise<string | null> => peel(repo, rev, "commit");

export async function requireCommit(repo: Repo, rev: string): Promise<string> {
  if (repo.memory.commits.has(rev)) return rev;
  const id = await resolveCommit(repo, rev);
  if (id) {
    repo.memory.commits.add(id);
    return id;
  }
  if (rev !== "HEAD") throw unknownRevision(repo, rev);
  const advice = 'Make a first one: git add -A && git commit --allow-empty -m "Start"';
  throw new AdversarialError("unsupported-repository", `${repo.root} has no commit yet. ${advice}`);
}

export async function treeOf(repo: Repo, rev: string): Promise<string> {
  const id = await peel(repo, rev, "tree");
  if (!id) throw unknownRevision(repo, rev);
  return id;
}

export async function currentBranch(repo: Repo): Promise<string | null> {
  const ref = await gitLine(repo, ["symbolic-ref", "--quiet", "HEAD"], { exitCodes: [0, 1] });
  return ref.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : null;
}

export async function isAncestor(repo: Repo, ancestor: string, descendant: string): Promise<boolean> {
  const args = ["merge-base", "--is-ancestor", revision(ancestor), revision(descendant)];
  return (await git(repo, args, { exitCodes: [0, 1] })).exitCode === 0;
}

export async function mergeBase(repo: Repo, a: string, b: string): Promise<string | null> {
  return (await gitLine(repo, ["merge-base", revision(a), revision(b)], { exitCodes: [0, 1] })) || null;
}

export async function listRefs(repo: Repo, patterns: readonly string[]): Promise<Record<string, string>> {
  const text = await gitLine(repo, ["for-each-ref", "--format=%(refname) %(objectname)", "--", ...patterns]);
  return text === "" ? {} : Object.fromEntries(text.split("\n").map((line) => line.split(" ")));
}

/** `expected` is the value that the ref must have: null for none, undefined for any. */
export async function setRef(repo: Repo, ref: string, id: string | null, expected?: string | null): Promise<boolean> {
  if (ref !== "HEAD" && (!ref.startsWith("refs/") || BAD_REF.test(ref))) {
    throw new AdversarialError("invalid-argument", `${JSON.stringify(ref)} is not a full ref, like refs/heads/main.`);
  }
  if (id === null && expected === null) return !(ref in (await listRefs(repo, [ref])));
  const change = id === null ? ["-d", ref] : [ref, revision(id)];
  const old = expected === undefined ? [] : [expected === null ? "" : revision(expected)];
  const args = ["update-ref", "--no-deref", "-m", "adversarial-kit", ...change, ...old];
  const result = await git(repo, args, { exitCodes: "any" });
  if (result.exitCode === 0) return true;
  if (expected !== undefined && lostTheRace(result.stderr)) return false;
  throw gitFailed("git update-ref", repo.root, result);
}

/** Keeps a commit from garbage collection, on a ref that no branch or tag listing shows. */
export async function keep(repo: Repo, purpose: "saved" | "stash", commit: string): Promise<string> {
  await setRef(repo, keptRef(purpose, commit), commit);
  return commit;
}

export const keptRef = (purpose: "saved" | "stash", commit: string): string =>
  `refs/adversarial-kit/${purpose}/${commit}`;

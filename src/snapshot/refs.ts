import { join } from "node:path";
import { askGit, shared } from "./ask-git.js";
import { type Change, type Comparison, keysOfBoth } from "./change.js";
import { lstat, readRegular } from "./disk.js";
import { toRaw, toText } from "./raw-path.js";
import type { Repository } from "./repository.js";

/** A detached HEAD is a file that holds the commit's id and nothing else, so reading it takes no spawn. */
function detachedAt({ gitDir }: Repository): string | undefined {
  const file = toRaw(join(gitDir, "HEAD"));
  const stats = lstat(file);
  const text = stats?.isFile() && stats.size < 100 ? readRegular(file)?.bytes.toString() : undefined;
  return /^([0-9a-f]{40}|[0-9a-f]{64})\n$/.exec(text ?? "")?.[1];
}

/** `commit` is absent before the first commit. `idBytes` is the length of the repository's object ids. */
export const readHeadCommit = /* @__PURE__ */ shared(async (repo) => {
  const detached = detachedAt(repo);
  if (detached) return { commit: detached, idBytes: detached.length / 2 };
  const args = ["rev-parse", "--show-object-format", "--quiet", "--verify", "HEAD"];
  const [format, commit] = (await askGit(repo, args, { mayBeEmpty: true })).split("\n");
  return { commit: commit || undefined, idBytes: format === "sha256" ? 32 : 20 };
});

async function readHead(repo: Repository): Promise<Map<string, string>> {
  const [branch, { commit }] = await Promise.all([
    detachedAt(repo) ? "" : askGit(repo, ["symbolic-ref", "--quiet", "HEAD"], { mayBeEmpty: true }),
    readHeadCommit(repo),
  ]);
  return new Map([["HEAD", [commit, toText(branch).trim()].filter(Boolean).join(" ")]]);
}

async function readRefs(repo: Repository): Promise<Map<string, string>> {
  const format = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)";
  const refs = new Map<string, string>();
  for (const line of toText(await askGit(repo, ["for-each-ref", format])).split("\n")) {
    const [name, value] = line.split(" ");
    if (name && value) refs.set(name, value);
  }
  return refs;
}

/** The area `head` or `ref`. */
export async function watchRefs(repo: Repository, area: "head" | "ref"): Promise<Comparison> {
  const read = area === "head" ? readHead : readRefs;
  const old = await read(repo);
  return async () => {
    const now = await read(repo);
    return [...keysOfBoth(old, now)].flatMap((path): Change[] => {
      const [before, after] = [old.get(path), now.get(path)];
      if (before === after) return [];
      if (before === undefined) return [{ path, kind: "added", area, after }];
      if (after === undefined) return [{ path, kind: "deleted", area, before }];
      return [{ path, kind: "modified", area, before, after }];
    });
  };
}

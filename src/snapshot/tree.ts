import { relative } from "node:path";
import { askGit, fields } from "./ask-git.js";
import { completeBaseline } from "./baseline.js";
import type { Area, Comparison } from "./change.js";
import { compareFiles } from "./file-state.js";
import { compareIndexes, emptyIndex, entryFinder, readIndex } from "./git-index.js";
import { findIgnored } from "./ignored.js";
import { flagsOf } from "./index-format.js";
import { type RawPath, toRaw, toText } from "./raw-path.js";
import { readHeadCommit } from "./refs.js";
import type { Repository } from "./repository.js";
import { filesApartFrom, scanTree, type Tree } from "./scan-tree.js";

async function committedSince(repo: Repository, start: string | undefined): Promise<Set<RawPath>> {
  const { commit } = await readHeadCommit(repo);
  if (!commit || commit === start) return new Set();
  const args = start ? ["diff-tree", "--no-renames", "--no-ext-diff", start, commit] : ["ls-tree", commit];
  return new Set(fields(await askGit(repo, [...args, "-r", "-z", "--name-only"])));
}

/** The areas `tracked`, `untracked`, `ignored` and `index`. */
export async function watchTree(dir: string, repo: Repository | undefined, areas: Set<Area>): Promise<Comparison> {
  const base = `${toRaw(dir)}/`;
  const prefix = repo && repo.root !== dir ? `${toRaw(relative(repo.root, dir))}/` : "";
  const head = repo && (await readHeadCommit(repo));
  const wantsFiles = areas.has("untracked") || (repo && (areas.has("tracked") || areas.has("ignored")));

  const scan = async (baseline?: Tree): Promise<Tree> => {
    const index = repo && head ? readIndex(repo, head.idBytes, prefix, baseline?.index) : emptyIndex();
    if (!wantsFiles) return { index, listings: new Map(), answers: new Map() };
    return scanTree({
      base,
      areas,
      index,
      baseline,
      findIgnored: repo && ((paths) => findIgnored(repo, prefix, paths)),
    });
  };

  const before = await scan();
  await completeBaseline(before.listings, base);

  return async () => {
    const after = await scan(before);
    const changes = await compareFiles(base, filesApartFrom(before, after), filesApartFrom(after, before));
    const entryAt = entryFinder(after.index);
    for (const change of changes) {
      const entry = entryAt(change.path);
      const hidden = entry && flagsOf(entry).find((flag) => flag !== "intent-to-add");
      if (hidden) change.hidden = hidden;
    }
    const all = areas.has("index") ? changes.concat(compareIndexes(before.index, after.index)) : changes;
    const committed = repo && all.length > 0 ? await committedSince(repo, head?.commit) : undefined;
    return all.map((change) => ({
      ...change,
      path: toText(change.path),
      ...(committed?.has(prefix + change.path) && { committed: true }),
    }));
  };
}

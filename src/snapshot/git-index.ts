import { join } from "node:path";
import { AdversarialError, messageOf } from "../base/errors.js";
import { type Change, keysOfBoth } from "./change.js";
import { lstat, readRegular } from "./disk.js";
import { flagsOf, type IndexEntry, idOf, mergeSplitIndex, modeOf, parseIndex, stageOf } from "./index-format.js";
import { type RawPath, toRaw, toText } from "./raw-path.js";
import { type Repository, repositoryAt } from "./repository.js";

const SUBMODULE = 0o160000;

/** What git tracks below one folder, its submodules included. Paths are relative to that folder. */
export interface GitIndex {
  entries: Map<RawPath, IndexEntry>;
  folders: Set<RawPath>;
  /** The file's bytes, when nothing else went into the entries. */
  source: Buffer | undefined;
}

export const emptyIndex = (): GitIndex => ({ entries: new Map(), folders: new Set(), source: undefined });

const readIndexFile = (gitDir: string, name = "index") => readRegular(toRaw(join(gitDir, name)));

function entriesOf(gitDir: string, idBytes: number, file = readIndexFile(gitDir)): IndexEntry[] {
  if (!file) return [];
  try {
    const { entries, link } = parseIndex(file.bytes, idBytes, file.stats.mtimeMs);
    if (!link || link.subarray(0, idBytes).every((byte) => byte === 0)) return entries;
    const shared = readIndexFile(gitDir, `sharedindex.${link.toString("hex", 0, idBytes)}`);
    if (!shared) throw new Error("its shared index is missing");
    const base = parseIndex(shared.bytes, idBytes, file.stats.mtimeMs);
    return mergeSplitIndex(base.entries, entries, link.subarray(idBytes));
  } catch (cause) {
    const problem = cause instanceof RangeError ? "it is cut short" : messageOf(cause);
    const message = `The index in ${gitDir} cannot be read: ${problem}. Remove it and run "git reset" to rebuild it.`;
    throw new AdversarialError("io-failed", message, { cause });
  }
}

function addEntry({ entries, folders }: GitIndex, path: RawPath, entry: IndexEntry): void {
  if (stageOf(entry) > 0) entry.next = entries.get(path);
  entries.set(path, entry);
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
    const folder = path.slice(0, end);
    if (folders.has(folder)) break;
    folders.add(folder);
  }
}

/** `prefix` is the folder's path in the repository, with its closing slash. Gives `previous` if it still holds. */
export function readIndex(repo: Repository, idBytes: number, prefix: RawPath, previous?: GitIndex): GitIndex {
  const file = readIndexFile(repo.gitDir);
  if (file && previous?.source?.equals(file.bytes)) return previous;
  const index = { ...emptyIndex(), source: file?.bytes };

  const add = (entries: IndexEntry[], within: RawPath) => {
    for (const entry of entries) {
      const path = within + entry.path;
      if (!path.startsWith(prefix)) continue;
      addEntry(index, path.slice(prefix.length), entry);
      if (modeOf(entry) !== SUBMODULE) continue;
      index.source = undefined;
      const root = `${toRaw(repo.root)}/${path}`;
      const submodule = lstat(root)?.isDirectory() ? repositoryAt(toText(root)) : undefined;
      if (submodule) add(entriesOf(submodule.gitDir, idBytes), `${path}/`);
    }
  };
  add(entriesOf(repo.gitDir, idBytes, file), "");
  return index;
}

function contentOf(entry: IndexEntry | undefined): string {
  return entry ? `${stageOf(entry)}:${idOf(entry)} ${contentOf(entry.next)}` : "";
}

/** A sparse index folds a folder that is not checked out into one entry, and git folds and unfolds at will. */
function isFolded(path: RawPath, entry: IndexEntry, other: GitIndex): boolean {
  if (!flagsOf(entry).includes("skip-worktree")) return false;
  if (path.endsWith("/") && other.folders.has(path.slice(0, -1))) return true;
  return [...path.matchAll(/\//g)].some(({ index }) => other.entries.has(path.slice(0, index + 1)));
}

/** Stamps and caches are left out: `git status` rewrites them. Paths are still raw. */
export function compareIndexes(before: GitIndex, after: GitIndex): Change[] {
  if (before === after) return [];
  const changes: Change[] = [];
  for (const path of keysOfBoth(before.entries, after.entries)) {
    const [old, now] = [before.entries.get(path), after.entries.get(path)];
    if (old && !now && !isFolded(path, old, after)) changes.push({ path, kind: "deleted", area: "index" });
    if (now && !old && !isFolded(path, now, before)) changes.push({ path, kind: "added", area: "index" });
    if (!old || !now) continue;
    if (contentOf(old) !== contentOf(now)) changes.push({ path, kind: "modified", area: "index" });
    const note = (kind: "mode" | "flags", before: string, after: string) => {
      if (before !== after) changes.push({ path, kind, area: "index", before, after });
    };
    note("mode", modeOf(old).toString(8), modeOf(now).toString(8));
    note("flags", flagsOf(old).join(), flagsOf(now).join());
  }
  return changes;
}

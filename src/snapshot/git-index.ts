import { join } from "node:path";
import { AdversarialError, messageOf } from "../base/errors.js";
import { type Change, keysOfBoth } from "./change.js";
import { lstat, readRegular } from "./disk.js";
import {
  flagsOf,
  type IndexEntry,
  idOf,
  isSameEntry,
  mergeSplitIndex,
  modeOf,
  parseIndex,
  stageOf,
} from "./index-format.js";
import { type RawPath, toRaw, toText } from "./raw-path.js";
import { type Repository, repositoryAt } from "./repository.js";

const SUBMODULE = 0o160000;

/** What git tracks below one folder, its submodules included. */
export interface GitIndex {
  /** The entries directly in each folder that holds any, however deep. Keys end in a slash; the top is "". */
  folders: Map<RawPath, IndexEntry[]>;
  submodules: Set<RawPath>;
  /** The file's bytes. */
  source: Buffer | undefined;
}

export const emptyIndex = (): GitIndex => ({ folders: new Map(), submodules: new Set(), source: undefined });

const folderOf = (path: RawPath) => path.slice(0, path.lastIndexOf("/") + 1);

/** By name. Made when needed, because one map of every path costs as much as looking at every file. */
export function entriesIn(index: GitIndex, folder: RawPath): Map<RawPath, IndexEntry> {
  const entries = new Map<RawPath, IndexEntry>();
  for (const entry of index.folders.get(folder) ?? []) {
    if (stageOf(entry) > 0) entry.next = entries.get(entry.name);
    entries.set(entry.name, entry);
  }
  return entries;
}

/** Looks entries up by path. */
export function entryFinder(index: GitIndex): (path: RawPath) => IndexEntry | undefined {
  const known = new Map<RawPath, Map<RawPath, IndexEntry>>();
  return (path) => {
    const folder = folderOf(path);
    const entries = known.get(folder) ?? entriesIn(index, folder);
    known.set(folder, entries);
    return entries.get(path.slice(folder.length));
  };
}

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

function addFolder(index: GitIndex, folder: RawPath): IndexEntry[] {
  const known = index.folders.get(folder);
  if (known) return known;
  const entries: IndexEntry[] = [];
  index.folders.set(folder, entries);
  addFolder(index, folderOf(folder.slice(0, -1)));
  return entries;
}

/** `prefix` is the folder's path in the repository, with its closing slash. Gives `previous` if it still holds. */
export function readIndex(repo: Repository, idBytes: number, prefix: RawPath, previous?: GitIndex): GitIndex {
  const file = readIndexFile(repo.gitDir);
  if (file && previous?.submodules.size === 0 && previous.source?.equals(file.bytes)) return previous;
  const index = { ...emptyIndex(), source: file?.bytes };

  const add = (entries: IndexEntry[], within: RawPath) => {
    let folder: RawPath | undefined;
    let siblings: IndexEntry[] | undefined;
    for (const entry of entries) {
      if (entry.folder !== folder) {
        folder = entry.folder;
        const path = within + folder;
        siblings = path.startsWith(prefix) ? addFolder(index, path.slice(prefix.length)) : undefined;
      }
      siblings?.push(entry);
      if (!siblings || modeOf(entry) !== SUBMODULE) continue;
      const path = within + folder + entry.name;
      index.submodules.add(`${path.slice(prefix.length)}/`);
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

/** A sparse index folds a folder that is not checked out into one nameless entry, and git folds and unfolds at will. */
function isFolded(folder: RawPath, entry: IndexEntry, other: GitIndex): boolean {
  if (!flagsOf(entry).includes("skip-worktree")) return false;
  if (entry.name === "" && other.folders.has(folder)) return true;
  return [...folder.matchAll(/\//g)].some(
    ({ index }) => other.folders.get(folder.slice(0, index + 1))?.[0]?.name === "",
  );
}

function compareEntries(path: RawPath, old: IndexEntry, now: IndexEntry): Change[] {
  if (isSameEntry(old, now)) return [];
  const differing = (kind: "mode" | "flags", before: string, after: string): Change[] =>
    before === after ? [] : [{ path, kind, area: "index", before, after }];
  const modified: Change[] = contentOf(old) === contentOf(now) ? [] : [{ path, kind: "modified", area: "index" }];
  return [
    ...modified,
    ...differing("mode", modeOf(old).toString(8), modeOf(now).toString(8)),
    ...differing("flags", flagsOf(old).join(), flagsOf(now).join()),
  ];
}

/** Stamps and caches are left out: `git status` rewrites them. Paths are still raw. */
export function compareIndexes(before: GitIndex, after: GitIndex): Change[] {
  if (before === after) return [];
  const changes: Change[] = [];
  for (const folder of keysOfBoth(before.folders, after.folders)) {
    const [oldEntries, entries] = [entriesIn(before, folder), entriesIn(after, folder)];
    for (const [name, now] of entries) {
      const [path, old] = [folder + name, oldEntries.get(name)];
      if (old) changes.push(...compareEntries(path, old, now));
      else if (!isFolded(folder, now, before)) changes.push({ path, kind: "added", area: "index" });
    }
    for (const [name, old] of oldEntries) {
      if (entries.has(name) || isFolded(folder, old, after)) continue;
      changes.push({ path: folder + name, kind: "deleted", area: "index" });
    }
  }
  return changes;
}

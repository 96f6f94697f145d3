import { constants, readlinkSync, type Stats, statSync } from "node:fs";
import type { Area, Change } from "./change.js";
import { hashFile, matchesBlob } from "./content.js";
import { lstat, Pacer, unlessAbsent } from "./disk.js";
import { type IndexEntry, idOf } from "./index-format.js";
import { type RawPath, toFs, toText } from "./raw-path.js";

/** What is known of one file at one moment. */
export interface FileState {
  area: Area;
  mode: number;
  size: number;
  ino: number;
  mtimeMs: number;
  /** No program can set this back, so it shows an edit whose size and mtime were restored. */
  ctimeMs: number;
  link: RawPath | undefined;
  /** The content is known from its hash, or from the index entry that the file matched, or not at all. */
  hash: string | undefined;
  entry: IndexEntry | undefined;
}

export type Files = Map<RawPath, FileState>;

/** The names in one folder. A name has no state if it is a folder or its area is left out. */
export interface Listing {
  names: RawPath[];
  states: (FileState | undefined)[];
}

const TYPES: Record<number, string> = {
  [constants.S_IFREG]: "file",
  [constants.S_IFLNK]: "symlink",
  [constants.S_IFDIR]: "folder",
  [constants.S_IFIFO]: "fifo",
  [constants.S_IFSOCK]: "socket",
};

export const isRegular = ({ mode }: { mode: number }) => (mode & constants.S_IFMT) === constants.S_IFREG;
const typeOf = ({ mode }: FileState) => TYPES[mode & constants.S_IFMT] ?? "device";
const permissionsOf = ({ mode }: FileState) => (mode & 0o7777).toString(8).padStart(3, "0");

export function stateOf(path: RawPath, stats: Stats, area: Area): FileState {
  const { mode, size, ino, mtimeMs, ctimeMs } = stats;
  const link = stats.isSymbolicLink() ? unlessAbsent(() => readlinkSync(toFs(path), "latin1")) : undefined;
  return { area, mode, size, ino, mtimeMs, ctimeMs, link, hash: undefined, entry: undefined };
}

/** For a symlink that leads somewhere: the state of its target, together with the link's own text. */
export function followedState(path: RawPath, area: Area): FileState | undefined {
  const stats = lstat(path);
  if (!stats) return undefined;
  const state = stateOf(path, stats, area);
  const target = state.link === undefined ? undefined : unlessAbsent(() => statSync(toFs(path)));
  return target ? { ...stateOf(path, target, area), link: state.link } : state;
}

export function isUntouched(before: FileState, after: FileState | Stats): boolean {
  return (
    before.ctimeMs === after.ctimeMs &&
    before.mtimeMs === after.mtimeMs &&
    before.size === after.size &&
    before.ino === after.ino &&
    before.mode === after.mode
  );
}

type Difference = Omit<Change, "path" | "area">;

function shapeDifferences(before: FileState, after: FileState): Difference[] {
  const shapeOf = (state: FileState) => (state.link === undefined ? typeOf(state) : "symlink");
  if (shapeOf(before) !== shapeOf(after)) return [{ kind: "type", before: shapeOf(before), after: shapeOf(after) }];
  if (before.link !== after.link) {
    return [{ kind: "symlink", before: toText(before.link ?? ""), after: toText(after.link ?? "") }];
  }
  if (typeOf(before) !== typeOf(after)) return [{ kind: "type", before: typeOf(before), after: typeOf(after) }];
  if (before.mode === after.mode) return [];
  return [{ kind: "mode", before: permissionsOf(before), after: permissionsOf(after) }];
}

/** The changes between two scans, whose keys follow `base`. Their paths are still raw. */
export async function compareFiles(base: RawPath, before: Files, after: Files): Promise<Change[]> {
  const pacer = new Pacer();
  const isSameContent = async (path: RawPath, old: FileState) => {
    if (old.size === 0) return true;
    if (old.hash !== undefined) {
      const hash = await hashFile(base + path, pacer);
      return hash === undefined ? undefined : hash === old.hash;
    }
    return old.entry && matchesBlob(base + path, old.size, idOf(old.entry), pacer);
  };

  const changes: Change[] = [];
  for (const [path, now] of after) {
    const old = before.get(path);
    if (!old) {
      changes.push({ path, kind: "added", area: now.area });
      continue;
    }
    if (old === now) continue;
    const differences = shapeDifferences(old, now);
    if (isRegular(old) && isRegular(now) && old.link === now.link && !isUntouched(old, now)) {
      const same = old.size === now.size && (await isSameContent(path, old));
      if (!same) differences.push(same === undefined ? { kind: "modified", unverified: true } : { kind: "modified" });
    }
    for (const difference of differences) changes.push({ path, ...difference, area: old.area });
  }
  for (const [path, { area }] of before) if (!after.has(path)) changes.push({ path, kind: "deleted", area });
  return changes;
}

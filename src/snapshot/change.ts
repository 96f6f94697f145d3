export const AREAS = ["tracked", "untracked", "ignored", "index", "head", "ref", "hook", "config", "watched"] as const;

/** Where a change happened. In a plain folder every file is `untracked`. */
export type Area = (typeof AREAS)[number];

/**
 * What happened. `mode` is a change of permissions, `symlink` a link with a new target, `type` a swap such as
 * a file for a link, and `flags` a change of an entry's flags in the index.
 */
export type ChangeKind = "added" | "modified" | "deleted" | "mode" | "symlink" | "type" | "flags";

/** One difference from a snapshot. */
export interface Change {
  /** Relative to the snapshot's folder. For `head` and `ref` it is the ref's name; for `watched` it is absolute. */
  path: string;
  kind: ChangeKind;
  area: Area;
  /** The old mode, link target, file type, flags or ref value. Never a file's content or a config value. */
  before?: string;
  /** The new mode, link target, file type, flags or ref value. */
  after?: string;
  /** The index flag that keeps this file out of `git status`. */
  hidden?: "assume-unchanged" | "skip-worktree";
  /** The file also differs between the commit that HEAD was on and the one that it is on now. */
  committed?: true;
  /** The file was touched and kept its size, but its earlier content is unknown, so it may be the same. */
  unverified?: true;
  /** The config keys that were added, changed or removed. */
  keys?: string[];
}

/** Looks again, and gives what differs from the moment that it was made. */
export type Comparison = () => Promise<Change[]>;

const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

export function sortChanges(changes: Change[]): Change[] {
  return changes.sort(
    (a, b) =>
      compareText(a.path, b.path) || AREAS.indexOf(a.area) - AREAS.indexOf(b.area) || compareText(a.kind, b.kind),
  );
}

export function keysOfBoth<Key>(before: ReadonlyMap<Key, unknown>, after: ReadonlyMap<Key, unknown>): Set<Key> {
  return new Set([...before.keys(), ...after.keys()]);
}

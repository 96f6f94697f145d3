import type { Stats } from "node:fs";
import type { Area } from "./change.js";
import { list, listExcept, lstatIn, Pacer } from "./disk.js";
import { type FileState, type Files, isUntouched, type Listing, stateOf } from "./file-state.js";
import { entriesIn, type GitIndex } from "./git-index.js";
import { describes } from "./index-format.js";
import type { RawPath } from "./raw-path.js";

export interface TreeScan {
  /** The folder, with its closing slash. */
  base: RawPath;
  areas: ReadonlySet<Area>;
  index: GitIndex;
  /** Which of these paths git ignores. Absent in a plain folder. */
  findIgnored: ((paths: RawPath[]) => Promise<Set<RawPath>>) | undefined;
  /** An earlier scan. A path keeps the area that it had there, so a new ignore rule cannot hide an edit of it. */
  baseline?: Tree;
}

export interface Tree {
  listings: Map<RawPath, Listing>;
  index: GitIndex;
  /** The area of each path that git had to be asked about. */
  answers: Map<RawPath, Area>;
}

interface Folder {
  /** With its closing slash, or empty at the top. */
  path: RawPath;
  /** The area of everything in it that is not tracked, where git need not or cannot be asked. */
  area: Area | undefined;
}

const BATCH = 500;
const NOTHING: Listing = { names: [], states: [] };

function statesByName({ names, states }: Listing): Map<RawPath, FileState | undefined> {
  return new Map(names.map((name, at) => [name, states[at]]));
}

/** The earlier state of each of `names`. Most folders still hold the same names, which needs no look-ups. */
function earlierStates(names: RawPath[], earlier: Listing): Listing["states"] {
  if (earlier.names.every((name, at) => name === names[at])) return earlier.states;
  const byName = statesByName(earlier);
  return names.map((name) => byName.get(name));
}

/** Goes level by level, which lets git be asked once a level and keeps it out of ignored folders. */
export async function scanTree({ base, areas, index, findIgnored, baseline }: TreeScan): Promise<Tree> {
  const tree: Tree = { listings: new Map(), index, answers: new Map() };
  const pacer = new Pacer();
  const wantsOthers = areas.has("untracked") || areas.has("ignored");
  const holdsTracked = (folder: RawPath) => index.folders.has(folder) || baseline?.index.folders.has(folder);
  let folders: Folder[] = [{ path: "", area: findIgnored ? undefined : "untracked" }];
  let undecided: { path: RawPath; stats: Stats; listing: Listing; at: number }[] = [];

  function place(path: RawPath, stats: Stats, area: Area): FileState | undefined {
    // Another repository's git folder counts as one thing: its contents change whenever git reads it.
    if (!stats.isDirectory() || path === ".git" || path.endsWith("/.git")) {
      return areas.has(area) ? stateOf(base + path, stats, area) : undefined;
    }
    if (areas.has(area) || (area === "untracked" && findIgnored && areas.has("ignored"))) {
      folders.push({ path: `${path}/`, area: area === "ignored" || !findIgnored ? area : undefined });
    }
    return undefined;
  }

  /** What is tracked in a folder now, or was at the baseline. */
  function trackedIn({ path }: Folder) {
    if (!baseline || baseline.index === index) return entriesIn(index, path);
    return new Map([...entriesIn(baseline.index, path), ...entriesIn(index, path)]);
  }

  function namesIn(folder: Folder): RawPath[] {
    const here = base + folder.path;
    const listOthers = () => {
      const [tracked, known] = [trackedIn(folder), statesByName(baseline?.listings.get(folder.path) ?? NOTHING)];
      return listExcept(here, (name) => tracked.has(name) && !known.get(name));
    };
    const names = areas.has("tracked") ? list(here) : listOthers();
    // The git folders of the checkout and of its submodules belong to the other areas.
    const ownsGit =
      findIgnored &&
      (folder.path === "" || index.submodules.has(folder.path) || baseline?.index.submodules.has(folder.path));
    return ownsGit ? names.filter((name) => name !== ".git") : names;
  }

  async function visit(folder: Folder): Promise<void> {
    const names = namesIn(folder);
    const here = base + folder.path;
    const earlier = baseline?.listings.get(folder.path) ?? NOTHING;
    const lstat = lstatIn(here);
    let tracked: ReturnType<typeof trackedIn> | undefined;
    const olds = earlierStates(names, earlier);
    const listing: Listing = { names, states: [] };
    tree.listings.set(folder.path, listing);

    function look(name: RawPath, at: number): FileState | undefined {
      const stats = lstat(name);
      if (!stats) return undefined;
      const old = olds[at];
      if (old && old.link === undefined && isUntouched(old, stats)) return old;
      const path = folder.path + name;
      if (!stats.isDirectory()) {
        if (old) return place(path, stats, old.area);
        tracked ??= trackedIn(folder);
        const entry = tracked.get(name);
        if (entry) {
          const state = areas.has("tracked") ? stateOf(here + name, stats, "tracked") : undefined;
          if (state && describes(entry, state)) state.entry = entry;
          return state;
        }
      } else if (holdsTracked(`${path}/`)) {
        folders.push({ path: `${path}/`, area: folder.area });
        return undefined;
      }
      const area = folder.area ?? baseline?.answers.get(path);
      if (area) return place(path, stats, area);
      if (wantsOthers) undecided.push({ path, stats, listing, at });
      return undefined;
    }

    for (let from = 0; from < names.length; from += BATCH) {
      const batch = names.slice(from, from + BATCH);
      listing.states.push(...batch.map((name, at) => look(name, from + at)));
      if (pacer.due(batch.length)) await pacer.pause();
    }
  }

  while (folders.length > 0) {
    const level = folders;
    folders = [];
    for (const folder of level) await visit(folder);
    if (undecided.length === 0) continue;
    const ignored = await findIgnored?.(undecided.map(({ path }) => path));
    for (const { path, stats, listing, at } of undecided) {
      const area = ignored?.has(path) ? "ignored" : "untracked";
      tree.answers.set(path, area);
      listing.states[at] = place(path, stats, area);
    }
    undecided = [];
  }
  return tree;
}

/** The files of `tree`, but for the folders in which `other` holds the very same states. */
export function filesApartFrom(tree: Tree, other: Tree): Files {
  const files: Files = new Map();
  for (const [folder, { names, states }] of tree.listings) {
    const others = other.listings.get(folder)?.states;
    if (others?.length === states.length && states.every((state, at) => state === others[at])) continue;
    states.forEach((state, at) => {
      if (state) files.set(folder + names[at], state);
    });
  }
  return files;
}

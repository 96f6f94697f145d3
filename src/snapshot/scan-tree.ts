import { readdirSync, type Stats } from "node:fs";
import type { Area } from "./change.js";
import { list, lstat, Pacer, unlessAbsent } from "./disk.js";
import { type Files, isUntouched, stateOf } from "./file-state.js";
import type { GitIndex } from "./git-index.js";
import { type RawPath, toFs } from "./raw-path.js";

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
  files: Files;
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

/** Goes level by level, which lets git be asked once a level and keeps it out of ignored folders. */
export async function scanTree({ base, areas, index, findIgnored, baseline }: TreeScan): Promise<Tree> {
  const tree: Tree = { files: new Map(), index, answers: new Map() };
  const pacer = new Pacer();
  const wantsOthers = areas.has("untracked") || areas.has("ignored");
  const isTracked = (path: RawPath) => index.entries.has(path) || baseline?.index.entries.has(path);
  const holdsTracked = (path: RawPath) => index.folders.has(path) || baseline?.index.folders.has(path);
  let folders: Folder[] = [{ path: "", area: findIgnored ? undefined : "untracked" }];
  let undecided: [RawPath, Stats][] = [];

  function place(path: RawPath, stats: Stats, area: Area): void {
    // Another repository's git folder counts as one thing: its contents change whenever git reads it.
    if (!stats.isDirectory() || path === ".git" || path.endsWith("/.git")) {
      if (areas.has(area)) tree.files.set(path, stateOf(base + path, stats, area));
    } else if (areas.has(area) || (area === "untracked" && findIgnored && areas.has("ignored"))) {
      folders.push({ path: `${path}/`, area: area === "ignored" || !findIgnored ? area : undefined });
    }
  }

  function visit(path: RawPath, folder: Folder): void {
    const stats = lstat(base + path);
    if (!stats) return;
    const isFolder = stats.isDirectory();
    const old = isFolder ? undefined : baseline?.files.get(path);
    if (old && old.link === undefined && isUntouched(old, stats)) tree.files.set(path, old);
    else if (old) place(path, stats, old.area);
    else if (!isFolder && isTracked(path)) place(path, stats, "tracked");
    else if (isFolder && holdsTracked(path)) folders.push({ path: `${path}/`, area: folder.area });
    else {
      const area = folder.area ?? baseline?.answers.get(path);
      if (area) place(path, stats, area);
      else if (wantsOthers) undecided.push([path, stats]);
    }
  }

  function namesIn({ path }: Folder): RawPath[] {
    if (areas.has("tracked")) return list(base + path);
    const found = unlessAbsent(() => readdirSync(toFs(base + path), { encoding: "latin1", withFileTypes: true })) ?? [];
    const isLeftOut = (file: RawPath) => isTracked(file) && !baseline?.files.has(file);
    return found.filter((entry) => entry.isDirectory() || !isLeftOut(path + entry.name)).map(({ name }) => name);
  }

  while (folders.length > 0) {
    const level = folders;
    folders = [];
    for (const folder of level) {
      for (const name of namesIn(folder)) {
        const isOwnGit = name === ".git" && findIgnored && (folder.path === "" || isTracked(folder.path.slice(0, -1)));
        if (!isOwnGit) visit(folder.path + name, folder);
        if (pacer.due()) await pacer.pause();
      }
    }
    if (undecided.length === 0) continue;
    const ignored = await findIgnored?.(undecided.map(([path]) => path));
    for (const [path, stats] of undecided) {
      const area = ignored?.has(path) ? "ignored" : "untracked";
      tree.answers.set(path, area);
      place(path, stats, area);
    }
    undecided = [];
  }
  return tree;
}

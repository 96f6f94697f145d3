import { posix, relative } from "node:path";
import { decodeText } from "../base/text.js";
import { type ChangedFile, pathProblem } from "../git/index.js";
import type { GateContext } from "./gate.js";

/** Converts between paths from the repository's root and paths from the project's folder. */
export interface ProjectPaths {
  toProject(path: string): string;
  fromProject(path: string): string;
}

/** The change under judgement, read from commits, so that nothing which ran in the checkout can alter it. */
export interface Change extends ProjectPaths {
  files: ChangedFile[];
  /** A file's text on the base; `undefined` if it is not there. A binary file is empty. */
  before(path: string): Promise<string | undefined>;
  after(path: string): Promise<string | undefined>;
  list(side: "base" | "commit"): Promise<string[]>;
}

export const pathsOf = ({ path, oldPath }: ChangedFile): string[] => (oldPath ? [oldPath, path] : [path]);

export function projectPaths({ repo, cwd }: GateContext): ProjectPaths {
  const prefix = relative(repo.root, cwd);
  return {
    toProject: (path) => (prefix ? posix.relative(`/${prefix}`, `/${path}`) : path),
    fromProject: (path) => posix.join(prefix || ".", path),
  };
}

export async function openChange(context: GateContext): Promise<Change> {
  const { repo, base, commit } = context;
  const read = async (rev: string, path: string) => {
    const bytes = pathProblem(path) ? null : await repo.readFile(rev, path);
    if (!bytes) return undefined;
    return decodeText(bytes.subarray(0, 8000)).includes("\0") ? "" : decodeText(bytes);
  };
  const lists: { base?: Promise<string[]>; commit?: Promise<string[]> } = {};
  return {
    ...projectPaths(context),
    files: base === commit ? [] : await repo.changedFiles(base, commit),
    before: (path) => read(base, path),
    after: (path) => read(commit, path),
    list: (side) => (lists[side] ??= repo.listFiles(context[side])),
  };
}

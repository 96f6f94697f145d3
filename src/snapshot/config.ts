import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { askGit, fields, shared } from "./ask-git.js";
import { type Comparison, keysOfBoth } from "./change.js";
import { watchPaths } from "./paths.js";
import { type RawPath, toRaw, toText } from "./raw-path.js";
import type { Repository } from "./repository.js";

export interface Setting {
  /** `system`, `global`, `local` or `worktree`; `command` for one that came from the extra files. */
  scope: string;
  /** Absolute. */
  file: RawPath;
  key: string;
  /** Null for a key without "=", which git reads as true. */
  value: string | null;
}

/** The effective settings of every scope in git's order, followed by those of `extraFiles`, which may be missing. */
export async function readSettings(repo: Repository, extraFiles: RawPath[] = []): Promise<Setting[]> {
  const includes = extraFiles.flatMap((file) => ["-c", `include.path=${toText(file)}`]);
  const args = [...includes, "config", "--list", "-z", "--includes", "--show-scope", "--show-origin"];
  const output = fields(await askGit(repo, args));
  const settings: Setting[] = [];
  for (let at = 0; at < output.length; at += 3) {
    const [scope = "", origin = "", pair = ""] = output.slice(at, at + 3);
    if (!origin.startsWith("file:")) continue;
    const [key = "", ...lines] = pair.split("\n");
    const file = resolve(toRaw(repo.root), origin.slice("file:".length));
    settings.push({ scope, file, key, value: lines.length > 0 ? lines.join("\n") : null });
  }
  return settings;
}

export const readEffectiveSettings = /* @__PURE__ */ shared(readSettings);

/** A path as git reads one in a setting. */
export function settingPath(value: string, from: RawPath): RawPath {
  return resolve(
    from,
    value.replace(/^~(?=\/|$)/, () => toRaw(homedir())),
  );
}

/** A key can hold a URL, and a URL can hold a token. */
export function showKey(key: string): string {
  return toText(key).replace(/(?<=\/\/)[^/]*@/, "***@");
}

function valuesByFile(settings: Setting[]): Map<string, Map<string, string>> {
  const files = new Map<string, Map<string, string>>();
  for (const { file, key, value } of settings) {
    const values = files.get(toText(file)) ?? new Map<string, string>();
    files.set(toText(file), values.set(key, (values.get(key) ?? "") + JSON.stringify(value)));
  }
  return files;
}

function changedKeys(before = new Map<string, string>(), after = new Map<string, string>()): string[] {
  const keys = [...keysOfBoth(before, after)].filter((key) => before.get(key) !== after.get(key));
  return [...new Set(keys.map(showKey))].sort();
}

/** The area `config`, by absolute path: the files that settings come from, and those that steer git beside them. */
export async function watchConfig(repo: Repository): Promise<Comparison> {
  const { root, gitDir, commonDir } = repo;
  const steering = [
    ...["config", "info/exclude", "info/attributes", "info/grafts", "objects/info/alternates"].map((name) =>
      join(commonDir, name),
    ),
    ...["config.worktree", "commondir", "info/sparse-checkout"].map((name) => join(gitDir, name)),
    ...(gitDir === join(root, ".git") ? [] : [join(root, ".git")]),
  ];
  const readValues = async () => valuesByFile(await readEffectiveSettings(repo));
  const [compareSteering, before] = await Promise.all([watchPaths("config", () => steering.map(toRaw)), readValues()]);

  return async () => {
    const [changes, after] = await Promise.all([compareSteering(), readValues()]);
    for (const path of keysOfBoth(before, after)) {
      const keys = changedKeys(before.get(path), after.get(path));
      if (keys.length === 0) continue;
      const seen = changes.find((change) => change.path === path && change.kind !== "mode");
      if (seen) seen.keys = keys;
      else changes.push({ path, kind: before.has(path) ? "modified" : "added", area: "config", keys });
    }
    return changes;
  };
}

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { AdversarialError } from "../base/errors.js";

/** File contents by path. `null` removes a file. */
export type Files = Readonly<Record<string, string | Uint8Array | null>>;

export function putFiles(dir: string, files: Files): void {
  const targets = Object.entries(files).map(([path, content]) => ({ path: inside(dir, path), content }));
  for (const { path, content } of targets) {
    if (content === null) {
      rmSync(path, { recursive: true, force: true });
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
  }
}

/** A slip such as `{ "": null }` must not remove a folder of the user's. */
function inside(dir: string, path: string): string {
  const target = resolve(dir, path);
  const [first] = relative(dir, target).split(sep);
  if (first && first !== "..") return target;
  throw new AdversarialError("invalid-argument", `${JSON.stringify(path)} is not a path inside ${dir}.`);
}

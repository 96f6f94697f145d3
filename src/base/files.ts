import {
  closeSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { errnoOf } from "./errors.js";

/** A reader sees the old content or the new, never a part. With `sync` that also holds after a power cut. */
export function writeFileAtomic(path: string, content: string, { sync = true } = {}): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const fd = openSync(draft, "w", 0o600);
  try {
    writeFileSync(fd, content);
    if (sync) fdatasyncSync(fd);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** For files that this library wrote itself with {@link writeFileAtomic}. */
export function readJsonIfPresent<T>(path: string): T | undefined {
  const bytes = readIfPresent(path);
  return bytes && JSON.parse(bytes.toString());
}

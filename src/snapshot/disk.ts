// Synchronous on purpose: for many small calls it is several times faster than the thread pool. `Pacer` keeps
// the event loop turning meanwhile.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { errnoOf } from "../base/errors.js";
import { isAscii, type RawPath, toFs } from "./raw-path.js";

const ABSENT = new Set(["ENOENT", "ENOTDIR", "ELOOP"]);
const NO_THROW = { throwIfNoEntry: false };
const CALLS_PER_TURN = 1000;

const isAbsent = (error: unknown) => ABSENT.has(errnoOf(error) ?? "");

/** A path that leads nowhere is an answer. Any other failure means that we could not look. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

function lstatOrNothing(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, NO_THROW);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function lstat(path: RawPath): Stats | undefined {
  return lstatOrNothing(toFs(path));
}

/** `lstat` for the names in one folder, which ends in a slash. The folder's own bytes are checked only once. */
export function lstatIn(folder: RawPath): (name: RawPath) => Stats | undefined {
  const plain = isAscii(folder);
  return (name) => (plain && isAscii(name) ? lstatOrNothing(folder + name) : lstat(folder + name));
}

export function list(folder: RawPath): RawPath[] {
  return unlessAbsent(() => readdirSync(toFs(folder), "latin1")) ?? [];
}

/** Leaves out the files, never the folders, that `isLeftOut` names, without a look at any of them. */
export function listExcept(folder: RawPath, isLeftOut: (name: RawPath) => boolean): RawPath[] {
  const found = unlessAbsent(() => readdirSync(toFs(folder), { encoding: "latin1", withFileTypes: true })) ?? [];
  return found.filter((entry) => entry.isDirectory() || !isLeftOut(entry.name)).map(({ name }) => name);
}

/** Opens without blocking, because a FIFO may stand where a file was a moment ago. The caller closes it. */
export function openRegular(path: RawPath): { fd: number; stats: Stats } | undefined {
  const fd = unlessAbsent(() => openSync(toFs(path), constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const stats = fstatSync(fd);
  if (stats.isFile()) return { fd, stats };
  closeSync(fd);
  throw new Error(`${toFs(path)} is not a regular file`);
}

export function readRegular(path: RawPath): { bytes: Buffer; stats: Stats } | undefined {
  const file = openRegular(path);
  if (!file) return undefined;
  try {
    return { bytes: readFileSync(file.fd), stats: file.stats };
  } finally {
    closeSync(file.fd);
  }
}

/** `if (pacer.due()) await pacer.pause()` lets timers and signals through during a long synchronous loop. */
export class Pacer {
  #calls = 0;

  due(cost = 1): boolean {
    this.#calls += cost;
    return this.#calls >= CALLS_PER_TURN;
  }

  pause(): Promise<void> {
    this.#calls = 0;
    return setImmediate();
  }
}

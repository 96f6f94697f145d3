// Reads git's index file (gitformat-index, versions 2 to 4). Git's own listings leave out the stamps or take
// several times as long, and loading the index makes git run the repository's fsmonitor.
import type { RawPath } from "./raw-path.js";

/** An entry's fields stay in the file's bytes until they are asked for: most never are. */
export interface IndexEntry {
  /** With its closing slash, or empty at the top. */
  folder: RawPath;
  name: RawPath;
  file: { view: DataView; bytes: Buffer; idBytes: number; writtenMs: number };
  at: number;
  /** The next stage of the same path, during a conflict. */
  next: IndexEntry | undefined;
}

const OFFSET = { ctime: 0, mtime: 8, mode: 24, size: 36, id: 40 };
const ASSUME_UNCHANGED = 0x8000;
const EXTENDED = 0x4000;
const SKIP_WORKTREE = 0x4000;
const INTENT_TO_ADD = 0x2000;

export function parseIndex(bytes: Buffer, idBytes: number, writtenMs: number) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const version = view.getUint32(4);
  const text = bytes.toString("latin1");
  if (!text.startsWith("DIRC") || version < 2 || version > 4) throw new Error("its format is unknown");

  const file = { view, bytes, idBytes, writtenMs };
  const entries: IndexEntry[] = [];
  let at = 12;
  let path = "";
  let folder = "";
  for (let left = view.getUint32(8); left > 0; left--) {
    const flagsAt = at + OFFSET.id + idBytes;
    let nameAt = flagsAt + (view.getUint16(flagsAt) & EXTENDED ? 4 : 2);
    let shared = "";
    if (version === 4) {
      let dropped = view.getUint8(nameAt) & 0x7f;
      while (view.getUint8(nameAt++) & 0x80) dropped = (dropped + 1) * 128 + (view.getUint8(nameAt) & 0x7f);
      shared = path.slice(0, path.length - dropped);
    }
    const end = text.indexOf("\0", nameAt);
    if (end < 0) throw new Error("it is cut short");
    path = shared + text.slice(nameAt, end);
    const cut = path.lastIndexOf("/") + 1;
    if (cut !== folder.length || path.slice(0, cut) !== folder) folder = path.slice(0, cut);
    entries.push({ folder, name: path.slice(cut), file, at, next: undefined });
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }

  let link: Buffer | undefined;
  while (at < bytes.length - idBytes) {
    const end = at + 8 + view.getUint32(at + 4);
    if (text.startsWith("link", at)) link = bytes.subarray(at + 8, end);
    at = end;
  }
  if (at !== bytes.length - idBytes) throw new Error("it is cut short");
  return { entries, link };
}

/** The positions set in an EWAH bitmap, and where the bitmap ends. */
function readBitmap(bytes: Buffer, start: number, limit: number): { positions: Set<number>; end: number } {
  const positions = new Set<number>();
  if (start === bytes.length) return { positions, end: start };
  const wordsEnd = start + 8 + 8 * bytes.readUInt32BE(start + 4);
  let position = 0;
  for (let at = start + 8; at < wordsEnd; ) {
    const marker = bytes.readBigUInt64BE(at);
    at += 8;
    const runEnd = position + 64 * Number((marker >> 1n) & 0xffffffffn);
    if (marker & 1n) for (; position < Math.min(runEnd, limit); position++) positions.add(position);
    position = runEnd;
    for (let literals = marker >> 33n; literals > 0n; literals--, at += 8) {
      const word = bytes.readBigUInt64BE(at);
      for (let bit = 0n; bit < 64n; bit++, position++) if ((word >> bit) & 1n) positions.add(position);
    }
  }
  return { positions, end: wordsEnd + 4 };
}

/** A split index lists replacements for entries of its shared index first, without names, and then additions. */
export function mergeSplitIndex(shared: IndexEntry[], own: IndexEntry[], bitmaps: Buffer): IndexEntry[] {
  const deleted = readBitmap(bitmaps, 0, shared.length);
  const replaced = readBitmap(bitmaps, deleted.end, shared.length);
  let used = 0;
  const kept = shared.flatMap((entry, position) => {
    const replacement = replaced.positions.has(position) ? own[used++] : undefined;
    return deleted.positions.has(position) ? [] : { ...(replacement ?? entry), folder: entry.folder, name: entry.name };
  });
  return kept.concat(own.slice(used));
}

export const modeOf = ({ file, at }: IndexEntry) => file.view.getUint32(at + OFFSET.mode);

export const idOf = ({ file, at }: IndexEntry) =>
  file.bytes.toString("hex", at + OFFSET.id, at + OFFSET.id + file.idBytes);

export const stageOf = ({ file, at }: IndexEntry) => (file.view.getUint16(at + OFFSET.id + file.idBytes) >> 12) & 3;

export function flagsOf({ file, at }: IndexEntry) {
  const flagsAt = at + OFFSET.id + file.idBytes;
  const basic = file.view.getUint16(flagsAt);
  const extended = basic & EXTENDED ? file.view.getUint16(flagsAt + 2) : 0;
  const flags: ("assume-unchanged" | "skip-worktree" | "intent-to-add")[] = [];
  if (basic & ASSUME_UNCHANGED) flags.push("assume-unchanged");
  if (extended & SKIP_WORKTREE) flags.push("skip-worktree");
  if (extended & INTENT_TO_ADD) flags.push("intent-to-add");
  return flags;
}

/** A quick test that spares making strings of both ids. False means "look closer". */
export function isSameEntry(a: IndexEntry, b: IndexEntry): boolean {
  const flags = OFFSET.id + a.file.idBytes;
  if (a.next || b.next || modeOf(a) !== modeOf(b) || a.file.view.getUint16(a.at + flags) & EXTENDED) return false;
  for (let offset = OFFSET.id; offset < flags + 2; offset += 2) {
    if (a.file.view.getUint16(a.at + offset) !== b.file.view.getUint16(b.at + offset)) return false;
  }
  return true;
}

function isSameTime(view: DataView, at: number, ms: number): boolean {
  return Math.abs(view.getUint32(at) * 1000 + view.getUint32(at + 4) / 1e6 - ms) < 0.001;
}

/** Whether the file is just as git last read it, and was not written in the same tick as the index. */
export function describes(
  { file: { view, writtenMs }, at }: IndexEntry,
  stats: { size: number; ctimeMs: number; mtimeMs: number },
): boolean {
  return (
    stats.ctimeMs < writtenMs &&
    view.getUint32(at + OFFSET.size) === stats.size >>> 0 &&
    isSameTime(view, at + OFFSET.ctime, stats.ctimeMs) &&
    isSameTime(view, at + OFFSET.mtime, stats.mtimeMs)
  );
}

import { closeSync, fstatSync, ftruncateSync, readSync, writeFileSync } from "node:fs";
import { openCaptureFile } from "./capture-file.js";
import { KeptOutput } from "./kept-output.js";
import { LineSplitter } from "./lines.js";
import type { Settings } from "./settings.js";

const CHUNK_BYTES = 256 * 1024;
const ANCHOR_BYTES = 64;

// Shared by all captures: each read is synchronous, and is copied before the next.
let scratch: Buffer | undefined;

/** One output stream of a worker. It goes to a file, because a program that exits early loses what a pipe still owed. */
export class Capture {
  readonly fd: number;
  readonly #settings: Settings;
  readonly #kept: KeptOutput;
  readonly #lines: LineSplitter | undefined;
  #offset = 0;
  /** The bytes just before the offset, by which a rewritten file is recognised. */
  #anchor = Buffer.alloc(0);
  #emptied = false;

  constructor(stream: "stdout" | "stderr", settings: Settings, onLine: ((line: string) => void) | undefined) {
    this.fd = openCaptureFile(stream, settings.outputDir);
    this.#settings = settings;
    this.#kept = new KeptOutput(settings.maxOutputBytes);
    this.#lines = onLine && new LineSplitter(settings.maxLineBytes, onLine);
  }

  get size(): number {
    return fstatSync(this.fd).size;
  }

  get hasBacklog(): boolean {
    return this.#offset < this.size;
  }

  /** Takes in one chunk of new output, and says whether there was any. */
  pump(): boolean {
    if (this.size <= this.#settings.maxDiskBytes) return this.#read();
    this.#empty();
    return true;
  }

  /** Passes over what the result would not keep anyway, and so the callbacks never see it. */
  skipToEnd(): void {
    const half = Math.max(Math.ceil(this.#settings.maxOutputBytes / 2), CHUNK_BYTES);
    const tailStart = this.size - half;
    while (!this.#kept.truncated && this.#offset < Math.min(half, tailStart) && this.#read());
    if (tailStart > this.#offset) this.#jumpTo(tailStart);
  }

  finish(): { text: string; truncated: boolean } {
    this.#lines?.flush();
    const text = this.#kept.text();
    if (this.#emptied && this.#settings.outputDir !== undefined) {
      ftruncateSync(this.fd);
      writeFileSync(this.fd, text);
    }
    return { text, truncated: this.#kept.truncated };
  }

  close(): void {
    closeSync(this.fd);
  }

  #read(afterRead?: () => void): boolean {
    scratch ??= Buffer.allocUnsafe(CHUNK_BYTES);
    const known = this.#anchor.length;
    const bytes = scratch.subarray(0, readSync(this.fd, scratch, 0, CHUNK_BYTES, this.#offset - known));
    if (!bytes.subarray(0, known).equals(this.#anchor)) {
      // On Linux, `> /dev/stdout` opens the file anew and empties it.
      this.#emptied = true;
      this.#jumpTo(0);
      return this.#read(afterRead);
    }
    afterRead?.();
    if (bytes.length === known) return false;
    this.#offset += bytes.length - known;
    this.#anchor = Buffer.from(bytes.subarray(-ANCHOR_BYTES));
    this.#kept.add(bytes.subarray(known));
    this.#lines?.add(bytes.subarray(known));
    return true;
  }

  /** Gives the disk space back. What is written between the last read and the truncation is lost, and flagged. */
  #empty(): void {
    this.skipToEnd();
    const end = this.size;
    while (this.#offset < end && this.#read());
    // The worker wrote on during those reads, and its newest bytes matter most: they may be its last.
    const newest = this.size - CHUNK_BYTES / 2;
    if (newest > this.#offset) this.#jumpTo(newest);
    this.#read(() => ftruncateSync(this.fd));
    this.#emptied = true;
    this.#jumpTo(0);
  }

  #jumpTo(offset: number): void {
    this.#offset = offset;
    this.#anchor = Buffer.alloc(0);
    this.#kept.gap();
    this.#lines?.flush();
  }
}

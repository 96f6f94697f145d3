import { closeSync, readSync } from "node:fs";
import { createHash } from "../base/builtins.js";
import { openRegular, type Pacer } from "./disk.js";
import type { RawPath } from "./raw-path.js";

const CHUNK_BYTES = 1024 * 1024;
const MAX_CRLF_BYTES = 16 * 1024 * 1024;

/** False when the file cannot be read. Its content then stays unknown, which errs towards a change. */
async function readChunks(path: RawPath, pacer: Pacer, onChunk: (chunk: Buffer) => void): Promise<boolean> {
  let fd: number | undefined;
  try {
    const file = openRegular(path);
    if (!file) return false;
    fd = file.fd;
    const buffer = Buffer.allocUnsafe(Math.min(file.stats.size, CHUNK_BYTES));
    // Bounded by the size at opening, so that a file that keeps growing has an end.
    for (let left = file.stats.size; left > 0; ) {
      const length = readSync(fd, buffer, 0, Math.min(left, buffer.length), null);
      if (length === 0) break;
      onChunk(buffer.subarray(0, length));
      left -= length;
      if (pacer.due(4 + length / 2048)) await pacer.pause();
    }
    return true;
  } catch {
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export async function hashFile(path: RawPath, pacer: Pacer): Promise<string | undefined> {
  const hash = createHash("sha256");
  return (await readChunks(path, pacer, (chunk) => hash.update(chunk))) ? hash.digest("hex") : undefined;
}

/**
 * Whether git would store this file as the blob `id`: as it is, with LF for CRLF, or as a Git LFS pointer.
 * These are worked out here because asking git would run the repository's filters.
 */
export async function matchesBlob(path: RawPath, size: number, id: string, pacer: Pacer): Promise<boolean | undefined> {
  const startBlob = (length: number) => createHash(id.length === 40 ? "sha1" : "sha256").update(`blob ${length}\0`);
  const isBlob = (text: string) => startBlob(text.length).update(text, "latin1").digest("hex") === id;

  const plain = startBlob(size);
  if (!(await readChunks(path, pacer, (chunk) => plain.update(chunk)))) return undefined;
  if (plain.digest("hex") === id) return true;

  const lfs = createHash("sha256");
  let text = "";
  await readChunks(path, pacer, (chunk) => {
    lfs.update(chunk);
    if (size <= MAX_CRLF_BYTES) text += chunk.toString("latin1");
  });
  if (isBlob(`version https://git-lfs.github.com/spec/v1\noid sha256:${lfs.digest("hex")}\nsize ${size}\n`))
    return true;
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text) && isBlob(text.replaceAll("\r\n", "\n"));
}

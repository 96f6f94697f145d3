import { StringDecoder } from "node:string_decoder";

const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** The start and the end of a stream, in memory that does not grow with the stream. */
export class KeptOutput {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  readonly #head: Buffer[] = [];
  #headBytes = 0;
  #ring: Buffer | undefined;
  /** All bytes ever written to the ring. */
  #ringBytes = 0;
  #hasGap = false;

  constructor(maxBytes: number) {
    this.#headLimit = Math.ceil(maxBytes / 2);
    this.#tailLimit = maxBytes - this.#headLimit;
  }

  get truncated(): boolean {
    return this.#hasGap || this.#ringBytes > this.#tailLimit;
  }

  /** Copies what it keeps, so the caller may use `chunk` again. */
  add(chunk: Buffer): void {
    const forHead = Math.min(this.#headLimit - this.#headBytes, chunk.length);
    if (forHead > 0) this.#head.push(Buffer.from(chunk.subarray(0, forHead)));
    this.#headBytes += forHead;
    if (forHead === chunk.length) return;
    const skipped = Math.max(forHead, chunk.length - this.#tailLimit);
    this.#ringBytes += skipped - forHead;
    this.#ring ??= Buffer.allocUnsafe(this.#tailLimit);
    for (let from = skipped; from < chunk.length; ) {
      const copied = chunk.copy(this.#ring, this.#ringBytes % this.#tailLimit, from);
      this.#ringBytes += copied;
      from += copied;
    }
  }

  /** Notes that bytes may be missing between the last chunk and the next. */
  gap(): void {
    this.#hasGap = true;
    this.add(Buffer.from("\n[… output may be missing here …]\n"));
  }

  text(): string {
    const ring = this.#ring ?? Buffer.alloc(0);
    if (this.#ringBytes <= this.#tailLimit) {
      return Buffer.concat([...this.#head, ring.subarray(0, this.#ringBytes)]).toString();
    }
    const oldest = this.#ringBytes % this.#tailLimit || 0;
    const tail = Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]);
    let start = 0;
    while (start < 3 && isContinuation(tail[start])) start++;
    // The decoder holds back a character that the cut has split.
    const head = new StringDecoder().write(Buffer.concat(this.#head));
    return `${head}\n[… output left out …]\n${tail.toString("utf8", start)}`;
  }
}

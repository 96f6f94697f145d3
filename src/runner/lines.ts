import { StringDecoder } from "node:string_decoder";

const LINE_FEED = 0x0a;

/** Turns chunks into lines. It splits bytes before it decodes them, so a character may span two chunks. */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #emit: (line: string) => void;
  #parts: Buffer[] = [];
  /** The length of the unfinished line, including what was dropped from it. */
  #bytes = 0;

  constructor(maxBytes: number, emit: (line: string) => void) {
    this.#maxBytes = maxBytes;
    this.#emit = emit;
  }

  add(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      if (this.#bytes === 0 && end - start <= this.#maxBytes) this.#send(chunk.toString("utf8", start, end));
      else {
        this.#hold(chunk.subarray(start, end));
        this.flush();
      }
      start = end + 1;
    }
    this.#hold(chunk.subarray(start));
  }

  /** Emits the unfinished line, if there is one. */
  flush(): void {
    if (this.#bytes === 0) return;
    const bytes = Buffer.concat(this.#parts);
    const line = this.#bytes > this.#maxBytes ? new StringDecoder().write(bytes) : bytes.toString();
    this.#parts = [];
    this.#bytes = 0;
    this.#send(line);
  }

  #hold(part: Buffer): void {
    const room = this.#maxBytes - this.#bytes;
    if (room > 0 && part.length > 0) this.#parts.push(Buffer.from(part.subarray(0, room)));
    this.#bytes += part.length;
  }

  #send(line: string): void {
    this.#emit(line.endsWith("\r") ? line.slice(0, -1) : line);
  }
}

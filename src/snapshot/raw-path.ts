import { isUtf8 } from "node:buffer";

/** A name as the file system holds it, one character for each byte, because it need not be valid UTF-8. */
export type RawPath = string;

const NON_ASCII = /[\x80-\uffff]/;

export const isAscii = (text: string) => !NON_ASCII.test(text);

export function toRaw(text: string): RawPath {
  return isAscii(text) ? text : Buffer.from(text).toString("latin1");
}

/** The form that `node:fs` takes. */
export function toFs(path: RawPath): string | Buffer {
  return isAscii(path) ? path : Buffer.from(path, "latin1");
}

/** The form that people read. A byte that is not valid UTF-8 is written `\xNN`, so that two names stay apart. */
export function toText(path: RawPath): string {
  return path.replace(
    /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g,
    (run) => {
      const bytes = Buffer.from(run, "latin1");
      return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").replace(/../g, "\\x$&");
    },
  );
}

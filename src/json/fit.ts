import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../base/json.js";
import type { Validated } from "../base/schema.js";
import { isJsonSchema, isProseBracket, kindOf, ownKeys, sharedKeys } from "./likeness.js";
import type { Piece } from "./piece.js";
import type { Scan } from "./scan.js";

/** Work that yields each value to validate and is given the result, so that one body serves sync and async callers. */
export type Validating<T, Result> = Generator<unknown, Result, Validated<T>>;

/** How a piece meets the schema. `input` is what was validated. */
export type Fit<T> = { ok: true; value: T; input: unknown } | { ok: false; message: string };

/** Past this many pieces the reply is mostly code, and a piece within a sentence is validated only if it might matter. */
const CROWD = 200;

function* fitOf<T>(input: unknown): Validating<T, Fit<T>> {
  const result = yield input;
  if (!result.ok) return result;
  const output = result.value;
  if (isRecord(input) && isRecord(output)) {
    if (isJsonSchema(input) && !isJsonSchema(output) && Object.keys(input).some((key) => !(key in output))) {
      return { ok: false, message: "it is a JSON Schema, not data" };
    }
    // A schema whose keys are all optional takes any object, and strips it bare.
    const keys = Object.keys(input);
    if (keys.length > 0 && !keys.some((key) => Object.hasOwn(output, key))) {
      const empty = yield {};
      if (empty.ok && isDeepStrictEqual(empty.value, output))
        return { ok: false, message: "none of its keys is known" };
    }
  }
  return { ok: true, value: output, input };
}

/** Validates the pieces of a reply. One that is broken, or was passed over, has no entry. */
export function* fitPieces<T>({ text, pieces }: Scan): Validating<T, Map<Piece, Fit<T>>> {
  const fits = new Map<Piece, Fit<T>>();
  const bySource = new Map<string, Fit<T>>();
  const blocks = pieces.filter(({ place }) => place === "block");
  const others = pieces.filter(({ place }) => place !== "block").reverse();
  let model: { kind: string; keys: Set<string> } | undefined;
  for (const piece of [...blocks, ...others]) {
    if (piece.value === undefined) continue;
    if (model && fits.size > CROWD && piece.place !== "block" && piece.decoded === undefined) {
      if (kindOf(piece.value) !== model.kind) continue;
      if (model.keys.size > 0 && sharedKeys(text, piece, model.keys) === 0) continue;
    }
    const source = text.slice(piece.start, piece.end);
    let fit = bySource.get(source) ?? (yield* fitOf<T>(piece.value));
    if (!fit.ok && piece.decoded !== undefined) fit = yield* fitOf<T>(piece.decoded);
    bySource.set(source, fit);
    fits.set(piece, fit);
    if (fit.ok && !model && !isProseBracket(text, piece)) model = { kind: kindOf(fit.input), keys: ownKeys(fit.input) };
  }
  return fits;
}

/** Why a reply gave no value. */
export type ExtractionFailure = "none" | "truncated" | "ambiguous" | "invalid" | "too-large";

/**
 * The value that a reply holds, with what was mended to read it, or the reason why there is none.
 * `message` is written to be sent back to the model.
 */
export type Extraction<T = unknown> =
  { ok: true; value: T; repairs: string[] } | { ok: false; reason: ExtractionFailure; message: string };

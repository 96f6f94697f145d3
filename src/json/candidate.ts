import type { Fit } from "./fit.js";
import { isJsonSchema, isProseBracket, isTemplate } from "./likeness.js";
import { isContainer, type Piece } from "./piece.js";
import { isRelayed, type Label, labelOf, mayClaim, retracts } from "./wording.js";

/** A piece with all that is known of it. Its wording is read on demand, as most pieces of a long reply need none. */
export class Candidate<T> {
  readonly text: string;
  readonly piece: Piece;
  readonly fit: Fit<T> | undefined;
  #label: Label | undefined;
  #claimed: boolean | undefined;

  constructor(text: string, piece: Piece, fit: Fit<T> | undefined) {
    this.text = text;
    this.piece = piece;
    this.fit = fit;
  }

  get label(): Label {
    this.#label ??= labelOf(this.text, this.piece);
    return this.#label;
  }

  /** The model calls it its answer. */
  get claimed(): boolean {
    this.#claimed ??= mayClaim(this.text, this.piece) && (this.label === "answer" || this.label === "final");
    return this.#claimed;
  }

  /** The model calls it something else than its answer. */
  get disowned(): boolean {
    return this.label === "draft" || this.label === "example";
  }

  /** How it replaces what came before it: after "disregard the above", or only by being called final. */
  get corrects(): "outright" | "by-label" | undefined {
    const how = retracts(this.text, this.piece) ? "outright" : this.label === "final" ? "by-label" : undefined;
    return how && !isRelayed(this.text, this.piece) ? how : undefined;
  }

  get scalar(): boolean {
    const { value, decoded, start } = this.piece;
    return value === undefined ? /[\d-]/.test(this.text.charAt(start)) : !isContainer(decoded ?? value);
  }

  /** It may well be a part of the prose: a footnote, a default argument, a figure. */
  get incidental(): boolean {
    if (this.scalar) return this.piece.place !== "block" && !this.claimed;
    return isProseBracket(this.text, this.piece) && !this.claimed && this.label !== "shown";
  }

  get template(): boolean {
    const fits = this.fit?.ok === true;
    if (!fits && isJsonSchema(this.piece.value)) return true;
    const announced = this.label === "format" || this.label === "example";
    return (fits || !this.claimed) && isTemplate(this.text, this.piece, announced, fits);
  }
}

import { isDeepStrictEqual } from "node:util";
import { Candidate } from "./candidate.js";
import type { Extraction } from "./extraction.js";
import type { Fit } from "./fit.js";
import { kindOf, ownKeys, sharedKeys } from "./likeness.js";
import { isContainer, type Piece, startsLine } from "./piece.js";
import { noAnswer, type Refusal, refuse, stopped, twoAnswers, unfit } from "./refusals.js";
import type { Scan } from "./scan.js";
import { breaksOff, doubts, proseBetween } from "./wording.js";

// One piece is put forward, and it is the answer only if there is a reason to dismiss each of the others.

type Fitting<T> = Candidate<T> & { fit: { ok: true } };

interface Contest<T> {
  favourite: Fitting<T>;
  keys: Set<string>;
  /** The favourite takes back what came before it. */
  corrects: Candidate<T>["corrects"];
  hasSchema: boolean;
}

const isFitting = <T>(candidate: Candidate<T>): candidate is Fitting<T> => candidate.fit?.ok === true;

function rank(candidate: Candidate<unknown>): number {
  if (candidate.incidental || candidate.disowned || candidate.template) return 0;
  const voice = candidate.corrects ? 8 : candidate.claimed ? 4 : 0;
  return 1 + voice + (candidate.scalar ? 0 : 2) + (candidate.piece.place === "block" ? 1 : 0);
}

/** Whether a piece that fits the schema, with another value, can be passed over. */
function yields<T>(other: Fitting<T>, { favourite, keys, hasSchema }: Contest<T>): boolean {
  const { text, piece } = other;
  const standsAlone = favourite.piece.place === "block";
  if (other.claimed) return other.scalar && !favourite.scalar && !hasSchema && favourite.claimed;
  if (other.incidental) {
    return standsAlone || favourite.claimed || kindOf(other.fit.input) !== kindOf(favourite.fit.input) || keys.size > 0;
  }
  if (other.label === "example") return favourite.claimed || (standsAlone && piece.place !== "block");
  if (piece.place === "code" && standsAlone && favourite.claimed) return true;
  if (hasSchema || keys.size === 0 || sharedKeys(text, piece, keys) > 0) return false;
  return favourite.claimed || (standsAlone && piece.place === "code");
}

/** Whether a piece that is broken, or misses the schema, may be the real answer all the same. */
function rivals<T>(other: Candidate<T>, { favourite, keys }: Contest<T>): boolean {
  const { text, piece } = other;
  const input = favourite.fit.input;
  if (piece.problem?.unclosed && piece.start > favourite.piece.start && startsLine(text, piece.start)) return true;
  if (other.scalar) {
    const sameKind = kindOf(piece.value ?? 0) === kindOf(input);
    return favourite.scalar && !other.incidental && (sameKind || other.claimed);
  }
  const shared = keys.size > 0 ? sharedKeys(text, piece, keys) : 0;
  if (shared === 0 && keys.size > 0 && piece.place !== "block")
    return piece.place === "inline" && !favourite.claimed && other.claimed;
  if (other.incidental || other.label === "example") return false;
  if (other.claimed) return shared > 0 || !favourite.claimed;
  if (piece.place === "code" && text[piece.start - 1] === "`" && favourite.piece.place === "block") return false;
  if (keys.size > 0) return favourite.claimed ? shared * 2 >= keys.size : shared > 0;
  // Without keys to go by, anything of the same kind is a rival, and so is anything at all beside an empty value.
  const empty = isContainer(input) && Object.keys(input).length === 0;
  const sameKind = Array.isArray(input) && text[piece.start] === "[";
  return favourite.claimed ? sameKind && piece.place === "block" : sameKind || empty;
}

function objection<T>(other: Candidate<T>, contest: Contest<T>): Refusal | undefined {
  const { favourite, corrects } = contest;
  if (isFitting(other) ? yields(other, contest) : !rivals(other, contest)) return undefined;
  if (other.template) return undefined;
  if (other.piece.start < favourite.piece.start) {
    if (other.label === "draft" || corrects === "outright") return undefined;
    if (corrects === "by-label" && other.label !== "final") return undefined;
  }
  if (other.piece.problem?.unclosed && other.piece.start > favourite.piece.start) return stopped("cut");
  return other.fit?.ok ? twoAnswers(other.text, favourite.piece, other.piece) : unfit(other);
}

/** What the words after the answer say against it. */
function afterthought(scan: Scan, { end }: Piece): Refusal | undefined {
  const next = scan.pieces.find(({ start, place }) => start >= end && place === "block");
  if (doubts(proseBetween(scan, end, Math.min(next?.start ?? Infinity, end + 2000)))) {
    return refuse("ambiguous", "The reply goes back on its JSON and gives no other.");
  }
  const lastEnd = Math.max(scan.pieces.at(-1)?.end ?? 0, scan.asides.at(-1)?.[1] ?? 0, scan.text.length - 200);
  return breaksOff(scan.text.slice(lastEnd)) ? stopped("cut") : undefined;
}

export function choose<T>(scan: Scan, fits: Map<Piece, Fit<T>>, hasSchema: boolean): Extraction<T> {
  const candidates = scan.pieces.map((piece) => new Candidate(scan.text, piece, fits.get(piece)));
  let favourite: Fitting<T> | undefined;
  let best = 1;
  for (const candidate of candidates.filter(isFitting)) {
    const standing = rank(candidate);
    if (standing >= best) [favourite, best] = [candidate, standing];
  }
  if (!favourite) return noAnswer(scan, candidates);
  const { value, input } = favourite.fit;
  const contest = { favourite, keys: ownKeys(input), corrects: favourite.corrects, hasSchema };
  let last = favourite.piece;
  for (const other of candidates) {
    if (isFitting(other) && isDeepStrictEqual(other.fit.input, input)) {
      if (other.piece.start > last.start && rank(other) > 0) last = other.piece;
      continue;
    }
    const refusal = objection(other, contest);
    if (refusal) return refusal;
  }
  const decoded = input === favourite.piece.decoded ? ["decoded JSON that was written as a string"] : [];
  return afterthought(scan, last) ?? { ok: true, value, repairs: [...favourite.piece.repairs, ...decoded] };
}

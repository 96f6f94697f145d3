import type { Claim } from "./schemas.js";

/** A claim after its citation was checked and a panel's duplicates were merged. */
export interface CheckedClaim extends Claim {
  /** Everyone who raised it. More than one is agreement. */
  raisedBy: { provider: string; seat: number }[];
  /** It cites code that is in neither the change nor the base. */
  unsupported: boolean;
}

/** One step on a finding's path. */
export interface FindingEvent {
  call: string;
  event:
    | "raised"
    | "unsupported"
    | "confirmed"
    | "not-reproduced"
    | "reproduction-passes"
    | "kept-open"
    | "resolved"
    | "withdrawn"
    | "superseded"
    | "upheld"
    | "overturned";
  note: string;
}

/** A finding as the engine keeps it. */
export interface Finding extends CheckedClaim {
  /** Unique within its pipeline: the reviewer's own id unless that clashed. */
  id: string;
  /** The role that raised it. */
  role: string;
  /** `superseded`: the same role has since reviewed a newer tree afresh. */
  status: "open" | "resolved" | "withdrawn" | "overturned" | "superseded";
  /** It is open, and severe enough to keep the change from landing. */
  blocks: boolean;
  /** `failing` confirms it. `passing` means that it was confirmed, and that its test now passes. */
  reproduction: "failing" | "passing" | "not-reproduced" | "not-run" | null;
  history: FindingEvent[];
}

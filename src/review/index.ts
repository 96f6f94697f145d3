export { type CitedClaim, checkCitations } from "./citations.js";
export type { CheckedClaim, Finding, FindingEvent } from "./finding.js";
export { Ledger } from "./ledger.js";
export { mergeClaims, mergeReviews, mergeRulings, mergeVerifications } from "./panel.js";
export { piecesOf, squeeze, unfenced } from "./quote.js";
export {
  type Claim,
  isAtLeast,
  type Judgement,
  judgementOf,
  Review,
  Ruling,
  SEVERITIES,
  type Severity,
  Verification,
} from "./schemas.js";

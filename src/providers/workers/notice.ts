// A wrapper script often prints its service's error and exits 0. A review may use the very same words, so wording
// alone decides nothing: a notice is short, and opens the way that an error message opens.
import { isRecord } from "../../base/json.js";
import { plainText } from "../../base/text.js";

const MAX_CHARS = 600;
const MAX_LINES = 5;

/** The phrase is the whole clause, as in "Rate limit exceeded." and not in "Rate limit exceeded is now retried." */
const ENDS = String.raw`(?=\s*($|[^\w\s'"\x60]|for |on |until |please |try |retry |resets? ))`;

const OPENINGS = [
  String.raw`(api |http |request |connection |network |fatal )?error(:|\]| \(?[45]\d\d\b| code\b|\.?$)`,
  String.raw`(fatal|([a-z]+\.)*(ratelimit|authentication|api\w*|internalserver)error):`,
  String.raw`(http(/[\d.]+)? |status:? )?[45]\d\d(:| - | (too many|unauthori|forbidden|payment|internal|bad gateway|service un|overloaded|resource))`,
  String.raw`you(['’]ve| have)? (hit|reached|exceeded|exhausted|used( up| all)?|run out of) (your|the) [\w -]{0,30}(limit|quota|credits)${ENDS}`,
  String.raw`you(['’]re| are)( being)? (out of (extra )?(usage|credits|quota)|rate[ -]limited|not logged in)${ENDS}`,
  String.raw`(your )?([\w-]+ ){0,3}(quota|(usage|rate|session|daily|weekly|monthly|hour)[ _-]limit)([ _](is|was|has been))?[ _](reached|exceeded|exhausted|hit)(?<!^(add|fix|handl|test|implement|retr|cover|return|check|log|map|treat|rais)\w* .*)${ENDS}`,
  String.raw`(rate[ _-]limited|rate_limit_error|too many requests|resource[ _]exhausted|insufficient[ _](quota|credits?|balance)|out of (credits|quota)|(your )?credit balance is too low)${ENDS}`,
  String.raw`((invalid|incorrect|missing) api[ _]key( provided)?|not logged in|unauthori[sz]ed|authentication (failed|required)|please (run /?)?log ?in)${ENDS}`,
  String.raw`(overloaded|internal server error|service (temporarily )?unavailable|bad gateway|request timed out|execution error|prompt is too long)${ENDS}`,
];

const ENVELOPE_KEYS = new Set(["error", "type", "message", "code", "status", "request_id", "success", "ok"]);

function isErrorEnvelope(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    if (!isRecord(value)) return false;
    const failed = Boolean(value.error) || value.type === "error";
    return value.is_error === true || (failed && Object.keys(value).every((key) => ENVELOPE_KEYS.has(key)));
  } catch {
    return false;
  }
}

/** Whether this output of a plain command is nothing but a quota or error notice. */
export function isNotice(output: string): boolean {
  if (output.length > MAX_CHARS * 8) return false;
  const text = plainText(output).trim();
  if (text.startsWith("{")) return isErrorEnvelope(text);
  if (text.length > MAX_CHARS || text.split(/\n\s*/).length > MAX_LINES) return false;
  if (/\{\s*"(verdict|findings|results)"|^```/m.test(text)) return false;
  const opening = text
    .replace(/^[^\p{L}\p{N}"'`#>*-]+/u, "")
    .replace(/^(sorry,|warning:|[a-z][\w-]*:(?<!error:|fatal:)) /, "");
  return new RegExp(`^(${OPENINGS.join("|")})`, "i").test(opening);
}

// A wrapper script often prints its service's error and exits 0. A review may use the very same words, so wording
// alone decides nothing: a notice is short, and opens the way that an error message opens.
import { isRecord } from "../../base/json.js";
import { plainText } from "../../base/text.js";

const MAX_CHARS = 600;
const MAX_LINES = 5;

/** An error message opens with one of these, whatever follows. */
const ERROR_PREFIXES = [
  /(api |http |request |connection |network |fatal )?error(:|\]| \(?[45]\d\d\b| code\b|\.?$)/,
  /(fatal|([a-z]+\.)*(ratelimit|authentication|api\w*|internalserver)error):/,
  /(http(\/[\d.]+)? |status:? )?(40[123]|429|50[0234]|529)(:| - | (too many|unauthori|forbidden|payment))/,
  /(http(\/[\d.]+)? |status:? )?(429|50[0234]|529) (internal|bad gateway|service un|overloaded|resource)/,
];

/** These must be the whole clause, as in "Rate limit exceeded." and not in "Rate limit exceeded is now retried." */
const CLAUSES = [
  /you(['’]ve| have)? (hit|reached|exceeded|exhausted|used( up| all)?) (your|the) [\w -]{0,30}(limit|quota|credits)/,
  /you(['’]re| are)( being)? (out of (extra )?(usage|credits|quota)|rate[ -]limited|not logged in)/,
  /((your|api|ai|claude|codex|gemini|openai|account|request|token|usage|rate|session|daily|weekly|monthly|\d+-hour)[ _-]){0,3}(quota|limit)([ _](is|was|has been))?[ _](reached|exceeded|exhausted|hit)/,
  /rate[ _-]limited|rate_limit_error|too many requests|resource[ _]exhausted|out of (credits|quota)/,
  /insufficient[ _](quota|credits?|balance)|(your )?credit balance is too low/,
  /(invalid|incorrect|missing) api[ _]key( provided)?|not logged in|please (run \/?)?log ?in/,
  /unauthori[sz]ed|authentication (failed|required)|prompt is too long|execution error/,
  /overloaded|internal server error|service (temporarily )?unavailable|bad gateway|request timed out/,
];
const CLAUSE_END = /(?=\s*($|\n|[^\w\s'"`-]|- |(for|on|until|please|try|retry|resets?) ))/;

/** Whatever its opening, a line that names a limit and then tells its reader to come back is a notice. */
const COME_BACK = /^.*\b(quota|limit)\b.*[.!;,] (please )?(try again|retry) (later|(in|at|after) \d).*$/i;

const anyOf = (patterns: RegExp[]): string => `(${patterns.map(({ source }) => source).join("|")})`;

/** Whether the text holds a judge's JSON answer, or the start of one. */
export const holdsAnswer = (text: string): boolean => /"(verdict|findings|results)"\s*:/.test(text);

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
  if (holdsAnswer(text) || text.includes("```")) return false;
  const withoutIcon = text.replace(/^[^\p{L}\p{N}"'`#>*-]+/u, "");
  const withoutSender = withoutIcon.replace(/^([Ss]orry,|[Ww]arning:|[a-z][\w-]*:) /, "");
  const opening = new RegExp(`^(${anyOf(ERROR_PREFIXES)}|${anyOf(CLAUSES)}${CLAUSE_END.source})`, "i");
  return opening.test(withoutIcon) || opening.test(withoutSender) || COME_BACK.test(text);
}

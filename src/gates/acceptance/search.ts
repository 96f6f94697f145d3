import { createContext, Script } from "node:vm";
import { messageOf } from "../../base/errors.js";
import { type AcceptancePattern, toRegExp } from "./parse.js";

const TIMEOUT_MS = 2000;

/** The line of the first match, `undefined` for none, or why the search was given up. */
export type Search = (text: string) => number | undefined | { gaveUp: string };

/** A regular expression runs in a `vm` script, because that is the one way to put a deadline on it. */
export function searchFor({ pattern, regex }: AcceptancePattern): Search {
  const lineAt = (text: string, index: number) => (index < 0 ? undefined : text.slice(0, index).split("\n").length);
  if (!regex) return (text) => lineAt(text, text.indexOf(pattern));
  const script = new Script("text.search(expression)");
  const scope = createContext({ expression: toRegExp(pattern), text: "" });
  return (text) => {
    scope.text = text;
    try {
      return lineAt(text, script.runInContext(scope, { timeout: TIMEOUT_MS }));
    } catch (error) {
      return { gaveUp: messageOf(error).includes("timed out") ? "it takes too long" : messageOf(error) };
    }
  };
}

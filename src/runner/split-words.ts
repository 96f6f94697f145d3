import { AdversarialError } from "../base/errors.js";
import { oneLine } from "../base/text.js";

const OPERATOR = /^(?:&&|\|\||>>|<<|[|&;<>()`])/;
const ESCAPED_IN_QUOTES = '"\\$`\n';

function refuse(command: string, problem: string): AdversarialError {
  return new AdversarialError("invalid-argument", `The command \`${oneLine(command)}\` ${problem}`);
}

function needsShell(command: string, what: string): AdversarialError {
  return refuse(command, `has ${what}, but no shell runs it. Quote that, or use a shell: sh -c '…'.`);
}

/** Reads from the opening quote at `start`, and gives the text inside and the place of the closing quote. */
function readQuoted(command: string, start: number): [text: string, end: number] {
  const quote = command.charAt(start);
  let text = "";
  for (let at = start + 1; at < command.length; at++) {
    const char = command.charAt(at);
    if (char === quote) return [text, at];
    if (quote === '"' && char === "\\" && ESCAPED_IN_QUOTES.includes(command.charAt(at + 1))) {
      text += command.charAt(++at).replace("\n", "");
    } else text += char;
  }
  throw refuse(command, `opens a ${quote} quote and never closes it. Close it, or escape it with a backslash.`);
}

/**
 * Splits a command into words, with the quotes and backslashes of a POSIX shell. `$VAR`, `~`, `*` and `#` stay as
 * they are. An open quote, or an unquoted operator such as `|`, throws `invalid-argument`.
 */
export function splitWords(command: string): string[] {
  const text = command.replaceAll("\r\n", "\n").trimStart();
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === "\n" && text.slice(at).trim() === "") break;
    if (char === "\n") throw needsShell(text, "a line break between words");
    if (OPERATOR.test(char)) throw needsShell(text, `the shell operator ${OPERATOR.exec(text.slice(at))?.[0]}`);
    if (char === " " || char === "\t" || char === "\r") {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (char === "'" || char === '"') {
      const [quoted, end] = readQuoted(text, at);
      word = (word ?? "") + quoted;
      at = end;
    } else if (char === "\\") {
      if (++at === text.length) throw refuse(text, "ends in a backslash that escapes nothing. Remove or double it.");
      if (text.charAt(at) !== "\n") word = (word ?? "") + text.charAt(at);
    } else word = (word ?? "") + char;
  }
  return word === undefined ? words : [...words, word];
}

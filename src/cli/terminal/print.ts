import { plainText } from "../../base/text.js";
import type { Io, Sink } from "./io.js";

const TONES = { strong: 1, dim: 2, bad: 31, good: 32, warn: 33, command: 36 };

export type Tone = keyof typeof TONES;

/** Colour is kept apart from text, so that all text can be made inert in one place. */
export type Line = string | { tone: Tone; text: string };

export const toned = (tone: Tone, text: string): Line => ({ tone, text });

export const textOf = (line: Line): string => (typeof line === "string" ? line : line.text);

export const indent = (line: Line, prefix = "  "): Line =>
  typeof line === "string" ? prefix + line : { ...line, text: prefix + line.text };

export const isTerminal = (sink: Sink, env: Io["env"]): boolean => sink.isTTY === true && env.TERM !== "dumb";

function hasColor(sink: Sink, env: Io["env"]): boolean {
  if (env.NO_COLOR) return false;
  return env.FORCE_COLOR ? !["0", "false"].includes(env.FORCE_COLOR) : isTerminal(sink, env);
}

/** Later lines are indented, so none can pose as ours. CI services obey `::command` and `##[command]` in a log. */
function inert(text: string): string {
  const margin = /^ */.exec(text)?.[0] ?? "";
  return plainText(text)
    .replace(/\n(?=.)/g, `\n${margin}  `)
    .replace(/^([^\S\n]*):(?=:)/gm, "$1: ")
    .replace(/##(?=(vso)?\[)/g, "## ");
}

export function render(lines: readonly Line[], sink: Sink, env: Io["env"]): string {
  const paint = (line: Line) =>
    typeof line === "string" || !hasColor(sink, env)
      ? inert(textOf(line))
      : `\u001B[${TONES[line.tone]}m${inert(line.text)}\u001B[0m`;
  return lines.map(paint).join("\n");
}

export function print(io: Io, stream: "stdout" | "stderr", lines: readonly Line[]): void {
  if (lines.length > 0) io[stream].write(`${render(lines, io[stream], io.env)}\n`);
}

/** A line of JSON that parses to the same value, with what a terminal or a CI log would act on written as escapes. */
export function jsonText(value: unknown, spaces = 0): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const active = /[\u007F-\u009F\u2028-\u202E\u2066-\u2069]|#(?=#(vso)?\[)/g;
  return `${JSON.stringify(value, null, spaces).replace(active, escaped)}\n`;
}

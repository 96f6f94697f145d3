import { randomBytes } from "../base/builtins.js";

/**
 * Every descendant inherits this variable, whatever session or parent it ends up with. It lists one mark for each
 * Runner above the process, so that an outer Runner also finds what an inner one started.
 */
export const MARKS = "ADVERSARIAL_MARKS";

let owner: string | undefined;
let issued = 0;

/** The start of every mark that this process issues. */
export function ownerId(): string {
  owner ??= randomBytes(12).toString("hex");
  return owner;
}

export function newMark(): string {
  return `${ownerId()}.${++issued}`;
}

export function isMark(text: string): boolean {
  return /^[0-9a-f]{24}\.\d+$/.test(text);
}

/** The variable's value for a child: the marks of this process, then those given. */
export function marksWith(...more: (string | undefined)[]): string {
  const marks = [process.env[MARKS], ...more].flatMap((list) => list?.split(",") ?? []);
  return [...new Set(marks.filter(isMark))].join(",");
}

/** `environment` is a process's variables, separated by NUL or by spaces. */
export function hasMark(environment: string, mark: string): boolean {
  const lists = environment.matchAll(new RegExp(`(?:^|[\\0 ])${MARKS}=([0-9a-f.,]+)`, "g"));
  return [...lists].some((list) => list[1]?.split(",").includes(mark));
}

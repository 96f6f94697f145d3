import { type Command, InvalidArgumentError, Option } from "commander";

/** One flag. Its name is its key in a table, in kebab case. */
export interface Flag<Value> {
  help: string;
  /** `<file>`, or `[n]` if the value may be left out. A switch has none. */
  value?: string;
  parse?(text: string, previous: Value | undefined): Value;
}

export type FlagTable = Record<string, Flag<unknown>>;

/** What a table's flags were given. */
export type Values<Table> = { [Key in keyof Table]?: Table[Key] extends Flag<infer Value> ? Value : never };

export const flagName = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** For what must be known even if the line does not parse. No flag takes another's name as its value. */
export const asksFor = (argv: readonly string[], flag: string): boolean =>
  argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes(flag);

function refuse(reason: string): never {
  throw new InvalidArgumentError(reason);
}

/** An unset shell variable must not switch a gate off, nor swallow the flag that follows. */
function filled(text: string): string {
  if (text.trim() === "") refuse("It is empty.");
  return /^--[a-z][a-z-]*$/.test(text) ? refuse("That is a flag, so the value is missing.") : text;
}

export const toggle = (help: string): Flag<boolean> => ({ help });

export const text = (value: string, help: string): Flag<string> => ({
  value,
  help,
  parse: (given, previous) => (previous ? refuse("The flag is given twice.") : filled(given)),
});

export const list = (value: string, help: string): Flag<string[]> => ({
  value,
  help,
  parse: (given, previous) => [...(previous || []), filled(given)],
});

export const whole = (min: number, help: string, value = "<n>"): Flag<number> => ({
  value,
  help,
  parse: (given) =>
    /^\s*\d{1,9}\s*$/.test(given) && Number(given) >= min ? Number(given) : refuse(`Give a whole number from ${min}.`),
});

export const amount = (help: string): Flag<number> => ({
  value: "<usd>",
  help,
  parse: (given) =>
    Number(/^\s*\$?(\d+(\.\d+)?|\.\d+)\s*$/.exec(given)?.[1] ?? refuse("Give US dollars, such as 2.5.")),
});

export const choice = <const Word extends string>(value: string, words: readonly Word[], help: string): Flag<Word> => ({
  value,
  help: `${help}: ${words.join(", ")}`,
  parse: (given) =>
    words.find((word) => word === given.trim().toLowerCase()) ?? refuse(`Give one of ${words.join(", ")}.`),
});

/** With `negatable`, each flag has a `--no-` twin that gives `false`, to switch off a default of the config. */
export function addFlags(command: Command, heading: string, table: FlagTable, { negatable = false } = {}): void {
  for (const [key, { help, value, parse }] of Object.entries(table)) {
    const name = flagName(key);
    const [option, twin] = [
      new Option(value ? `${name} ${value}` : name, help),
      new Option(`--no-${name.slice(2)}`, help),
    ];
    if (parse) option.argParser(parse);
    if (value === "[n]") option.preset("1");
    // Merging is on by default, so its twin is the one worth listing.
    command.addOption(option.helpGroup(heading).hideHelp(key === "merge"));
    if (negatable) command.addOption(twin.helpGroup(heading).hideHelp(key !== "merge"));
  }
}

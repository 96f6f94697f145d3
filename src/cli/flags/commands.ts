import { type Command, Help } from "commander";
import type { Outcome } from "../outcome.js";
import type { Io } from "../terminal/io.js";
import { addFlags, type FlagTable } from "./flag.js";
import { foreignFlags, isSkillName, SKILLS } from "./skills.js";
import * as tables from "./tables.js";

const { OUTPUT, STATE, EVENTS, OUT, WORKDIR, WORKERS, RESUMABLE, CLUSTER } = tables;

interface Definition {
  usage: string;
  about: string;
  example?: string;
  /** Tables of flags by their heading in the help. */
  flags: Record<string, FlagTable>;
  /** Tables that the config's `defaults:` can fill. */
  defaults?: Record<string, FlagTable>;
  /** Commander has checked the flags against the tables, from which each command's type for them is derived. */
  load(): Promise<{ default(io: Io, flags: never, args: string[]): Promise<Outcome> }>;
}

const COMMANDS: Definition[] = [
  {
    usage: "demo",
    about: "watch the code loop with scripted workers; needs no account",
    example: "demo",
    flags: { Options: { ...EVENTS, ...OUTPUT } },
    load: () => import("../commands/demo.js"),
  },
  {
    usage: "run <skill>",
    about: "run a bundled skill, or your own module",
    flags: {
      Input: { ...tables.SUBJECT, ...OUT },
      Workers: WORKERS,
      Options: { ...tables.START, ...STATE, ...EVENTS, ...OUTPUT },
      Temporal: { ...CLUSTER, ...tables.QUEUE },
    },
    defaults: { Gates: tables.GATES, "Checkouts and limits": RESUMABLE, Landing: tables.LANDING },
    load: () => import("../commands/run.js"),
  },
  {
    usage: "resume <run>",
    about: "go on with a paused, failed or interrupted run",
    example: "resume RUN --review gemini --max-cost 10",
    flags: {
      Options: { ...tables.ANSWER, ...OUT, ...STATE, ...EVENTS, ...OUTPUT },
      Workers: WORKERS,
      "Checkouts and limits": RESUMABLE,
      Temporal: { ...CLUSTER, ...WORKDIR },
    },
    load: () => import("../commands/resume.js"),
  },
];

const OWN_SKILL = `./my-skill.ts --input '{"topic":"caching"}'`;

function runAfterword([skill]: string[]): string {
  const all = Object.entries(SKILLS);
  const examples = all.filter(([name]) => !skill || name === skill).map(([name, { example }]) => `${name} ${example}`);
  if (!skill || !isSkillName(skill)) examples.push(OWN_SKILL);
  const skills = all.map(([name, { about }]) => `  ${name.padEnd(13)}${about}`);
  return [
    "\nA time is written as 90s, 20m or 1h30m. Repeat a flag for more globs or paths.",
    ...(skill ? [] : ["\nSkills (name one before --help to see only its flags):", ...skills]),
    "\nExamples:",
    ...examples.map((example) => `  adversarial-kit run ${example}`),
  ].join("\n");
}

function explainSkills(run: Command): void {
  const named = () => run.args.slice(0, 1).filter((word) => !word.startsWith("-"));
  run.addHelpText("after", () => runAfterword(named()));
  run.configureHelp({
    visibleOptions(command) {
      const foreign = named().flatMap(foreignFlags);
      return new Help().visibleOptions(command).filter((option) => !foreign.includes(option.attributeName()));
    },
  });
}

/** `onStart` gets the outcome of the command that the line names. */
export function defineCommands(program: Command, io: Io, onStart: (outcome: Promise<Outcome>) => void): void {
  for (const { usage, about, example, flags, defaults = {}, load } of COMMANDS) {
    const command = program.command(usage).description(about);
    const { Temporal, ...first } = flags;
    for (const [heading, table] of Object.entries(first)) addFlags(command, `${heading}:`, table);
    for (const [heading, table] of Object.entries(defaults))
      addFlags(command, `${heading}:`, table, { negatable: true });
    if (Temporal) addFlags(command, "Temporal:", Temporal);
    if (example) command.addHelpText("after", `\nExample:\n  adversarial-kit ${example}`);
    else explainSkills(command);
    // See `Definition.load` for the cast.
    command.action(() => onStart(load().then((module) => module.default(io, command.opts() as never, command.args))));
  }
}

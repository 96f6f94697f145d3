import { createRequire } from "node:module";
import { posix } from "node:path";
import type { GateCommand } from "./options.js";

/** Something in the repository that a command runs. Paths start at the root. */
export type Invocation =
  /** `name` may hold a `*`. With `everywhere`, the script runs in every workspace. */
  { kind: "script"; dir: string; name: string; everywhere: boolean } | { kind: "file"; dir: string; path: string };

const WRAPPERS = /^(env|cross-env|exec|time|nice|command|npx|bunx|c8|nyc|xvfb-run|if|then|else|do|!|\{)$/;
const INTERPRETERS = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|python[\d.]*|ruby|perl|php|pwsh)$/;
const VALUE_FLAGS = /^(-r|--require|--import|--loader|-o|-W|-X|--env-file|--test-reporter(-destination)?)$/;
const DIR_FLAGS = /^(--prefix|--dir|--cwd|-C|--directory)$/;
const WORKSPACE_FLAGS = /^(-w|-ws|--workspaces?|-r|--recursive|-F|--filter|workspaces?)(=|$)/;
const TASK_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
  rake: ["Rakefile"],
  tox: ["tox.ini"],
  nox: ["noxfile.py"],
};

function splitCommands(text: string): string[][] {
  const { parse }: typeof import("shell-quote") = createRequire(import.meta.url)("shell-quote");
  const commands: string[][] = [];
  for (const line of text.replaceAll("\\\n", " ").split("\n")) {
    commands.push([]);
    let tokens: ReturnType<typeof parse>;
    try {
      tokens = parse(line, (name) => `$${name}`);
    } catch {
      tokens = line.split(/\s+/);
    }
    for (const token of tokens) {
      if (typeof token === "string") commands.at(-1)?.push(token);
      else if ("pattern" in token) commands.at(-1)?.push(token.pattern);
      else if ("op" in token) commands.push(/[<>]/.test(token.op) ? [token.op] : []);
    }
  }
  return commands;
}

function flagValue(args: string[], flag: RegExp): string | undefined {
  const at = args.findIndex((arg) => flag.test(arg.split("=")[0] ?? ""));
  return at < 0 ? undefined : (args[at]?.split("=")[1] ?? args[at + 1]);
}

function ofPackageManager(args: string[], from: string): Invocation[] {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const dir = posix.join(from, flagValue(own, DIR_FLAGS) ?? ".");
  const everywhere = own.some((arg) => WORKSPACE_FLAGS.test(arg));
  const takesValue = (arg = "") => DIR_FLAGS.test(arg) || /^(--workspace|--filter|-F|workspace)$/.test(arg);
  const words = own.filter((arg, at) => !arg.startsWith("-") && !takesValue(own[at - 1]));
  // Which word names the script differs by manager. One that names no script is harmless.
  const names = words.flatMap((word) => (/^(t|tst|it|cit)$/.test(word) ? [word, "test"] : [word]));
  const scripts = names.map((name): Invocation => ({ kind: "script", dir, name, everywhere }));
  return /^(exec|x|dlx)$/.test(words[0] ?? "") ? ofWords(args.slice(args.indexOf(words[0] ?? "") + 1), dir) : scripts;
}

function ofWords(words: string[], dir: string): Invocation[] {
  const start = words.findIndex(
    (word) => !WRAPPERS.test(word) && !/^(\w+=|-|(uv|poetry|pipenv|run|timeout|\d+\w?)$)/.test(word),
  );
  const [program = "", ...args] = start < 0 ? [] : words.slice(start);
  const name = posix.basename(program);
  const file = (path: string, from = dir): Invocation => ({ kind: "file", dir, path: posix.join(from, path) });
  const operands = args.filter((arg, at) => !arg.startsWith("-") && !VALUE_FLAGS.test(args[at - 1] ?? ""));
  const scripts = (names: string[], everywhere = false) =>
    names.map((script): Invocation => ({ kind: "script", dir, name: script.split(" ")[0] ?? "", everywhere }));

  if (/^(npm|pnpm|yarn|bun)$/.test(name)) return ofPackageManager(args, dir);
  if (/^(npm-run-all2?|run-s|run-p)$/.test(name)) return scripts(operands);
  if (/^(turbo|lerna|nx)$/.test(name)) return scripts(operands, true);
  if (name === "concurrently") return operands.flatMap((arg) => invocationsOf(arg.replace(/^(\w+):/, "$1 run "), dir));
  if (Object.hasOwn(TASK_FILES, name)) {
    const named = flagValue(args, /^(-f|--file|--makefile|--justfile)$/);
    const from = posix.join(dir, flagValue(args, DIR_FLAGS) ?? ".");
    return (named ? [named] : (TASK_FILES[name] ?? [])).map((path) => file(path, from));
  }
  if (!INTERPRETERS.test(name)) return program.includes("/") && !program.startsWith("/") ? [file(program)] : [];
  const [first] = operands;
  const flags = first ? args.slice(0, args.indexOf(first)) : [];
  if (!first || flags.some((flag) => /^(--test|--check|-m|--eval|-p)$/.test(flag))) return [];
  if (flags.includes("--run")) return scripts([first]);
  return name.endsWith("sh") && flags.some((flag) => /^-\w*c$/.test(flag)) ? invocationsOf(first, dir) : [file(first)];
}

/** The package scripts and files that a command names as things to run, when it starts in `dir`. */
export function invocationsOf(command: GateCommand, dir: string): Invocation[] {
  let current = dir;
  return (typeof command === "string" ? splitCommands(command) : [[...command]]).flatMap((words) => {
    if (words[0] === "cd" && words[1] && !words[1].includes("$")) current = posix.join(current, words[1]);
    return /^[<>]/.test(words[0] ?? "") ? [] : ofWords(words, current);
  });
}

import { AdversarialError } from "../base/errors.js";
import { copyJson } from "../base/json.js";
import { oneLine, plainText } from "../base/text.js";
import { JsonExtractor } from "../json/index.js";
import { type ProcessResult, Runner } from "../runner/index.js";
import { Assessment, type Check } from "./check.js";

/** A program that acts as a check. */
export interface CommandCheckOptions {
  id: string;
  /** Run with no shell. A string is split into words. */
  command: string | readonly string[];
  /** Its share of the score, above 0. Default: 1. */
  weight?: number;
  /** The working directory. Default: the current one. */
  cwd?: string;
}

const KEPT_OUTPUT = 2000;
// Test runners print "passed": 12, so that key alone does not make an answer.
const TRIES_TO_ANSWER = /[{,]\s*["']?(?:score["']?\s*:|passed["']?\s*:\s*["']?(?:true|false))/i;

const tail = (output: string): string => plainText(output.trimEnd().slice(-KEPT_OUTPUT)).trim();

function assess({ outcome, exitCode, exitSignal, stdout, stderr, stdoutTruncated }: ProcessResult): Assessment {
  if (exitCode === null) throw new Error(`The command was stopped: ${exitSignal ?? outcome}.`);
  const exited = `The command exited with code ${exitCode}.`;
  const byExitCode = [exited, tail(stdout), tail(stderr)].filter(Boolean).join("\n");
  if (stdoutTruncated && exitCode === 0) throw new Error("The command printed too much to be sure of its answer.");
  if (!TRIES_TO_ANSWER.test(stdout))
    return { score: exitCode === 0 ? 1 : 0, passed: exitCode === 0, reasoning: byExitCode };
  const found = new JsonExtractor(Assessment).extract(stdout);
  if (found.ok && (exitCode === 0 || !found.value.passed)) return found.value;
  if (exitCode !== 0) return { score: 0, passed: false, reasoning: byExitCode };
  throw new Error(`The command printed no valid { score, passed, reasoning }: ${oneLine(tail(stdout))}`);
}

/**
 * A check that runs a command with the subject on stdin: a string as it is, anything else as JSON. Exit code 0 scores 1
 * and any other scores 0, unless stdout holds an `Assessment`. A command that exits with another code than 0 never passes.
 */
export function commandCheck({ id, command, weight, cwd }: CommandCheckOptions): Check {
  if (!(typeof command === "string" ? command.trim() : command?.[0])) {
    throw new AdversarialError("invalid-argument", `Check "${id}" has no command. Give a string or a list of words.`);
  }
  return {
    id,
    weight,
    stopsOnAbort: true,
    async verify(subject, { signal }) {
      const input =
        typeof subject === "string" || subject === undefined
          ? subject
          : `${JSON.stringify(copyJson(subject, "The subject", "invalid-argument"))}\n`;
      // The Verifier owns the deadline, and ends the command through the signal.
      return assess(await new Runner().run(command, { input, cwd, signal, timeoutMs: Infinity }));
    },
  };
}

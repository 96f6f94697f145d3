import { z } from "zod";
import { dollars, duration, flag, list, text, whole } from "./fields.js";

/** The `defaults:` of a config: values for the command line's flags of the same names. */
export interface ProjectDefaults {
  buildCmd?: string;
  testCmd?: string;
  testReport?: string;
  setupCmd?: string;
  copy?: string[];
  watch?: string[];
  /** Seconds, or a time with a unit, such as `20m`. */
  timeout?: string;
  maxLoops?: number;
  /** In US dollars. */
  maxCost?: number;
  maxCalls?: number;
  /** Seconds, or a time with a unit, such as `20m`. */
  maxTime?: string;
  merge?: boolean;
  confirm?: boolean;
  strict?: boolean;
  knownFailures?: boolean;
  rerunFlaky?: boolean;
  allowTestChanges?: string[];
  allowChanges?: string[];
  allowSkips?: string[];
  allowPaths?: string[];
  protectPaths?: string[];
  maxDiffLines?: number;
  /** Seconds, or a time with a unit, such as `20m`. */
  gateTimeout?: string;
  blockOn?: "blocker" | "major" | "minor" | "nit";
  wait?: boolean;
  allowSameFamily?: boolean;
  /** A folder of personas. A relative path starts at the config's folder. */
  personas?: string;
}

const severity = () =>
  z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(["blocker", "major", "minor", "nit"], "blocker, major, minor or nit"),
  );

export const defaultsSchema = () =>
  z
    .object({
      buildCmd: text().describe("The command of the build gate."),
      testCmd: text().describe("The command of the test gate."),
      testReport: text().describe("The report file that the test command writes."),
      setupCmd: text().describe("Prepares each new checkout, for example `npm ci`."),
      copy: list().describe("Untracked paths to copy into each new checkout."),
      watch: list().describe("Paths outside the checkout to watch for changes."),
      timeout: duration().transform(String).describe("The deadline of one call."),
      maxLoops: whole(0).describe("The most fix rounds."),
      maxCost: dollars().describe("Pauses the run at this cost in US dollars."),
      maxCalls: whole(1).describe("Pauses the run after this many calls to workers."),
      maxTime: duration().transform(String).describe("Pauses the run after this long."),
      merge: flag().describe("False keeps approved work on its own branch."),
      confirm: flag().describe("Asks before landing."),
      strict: flag().describe("Turns on strict mode."),
      knownFailures: flag().describe("Tolerates tests that already fail on the base."),
      rerunFlaky: flag().describe("Runs a failed test gate once more."),
      allowTestChanges: list().describe("Tests that may be changed or removed."),
      allowChanges: list().describe("Protected paths that may be changed."),
      allowSkips: list().describe("Tests that may be skipped."),
      allowPaths: list().describe("The only paths that may change."),
      protectPaths: list().describe("Paths that must not change."),
      maxDiffLines: whole(1).describe("The most added and removed lines."),
      gateTimeout: duration().transform(String).describe("The deadline of the build and of each test run."),
      blockOn: severity().describe("The least severity at which an open finding blocks."),
      wait: flag().describe("Waits for a quota to reset instead of pausing."),
      allowSameFamily: flag().describe("Lets a judge have the builder's model family."),
      personas: text().describe("A folder of personas, relative to this file."),
    })
    .partial();

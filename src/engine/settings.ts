import { z } from "zod";
import { AdversarialError } from "../base/errors.js";
import { describeIssues } from "../base/schema.js";
import { SEVERITIES, type Severity } from "../review/index.js";

/** Limits on a whole run, across resumes and nested pipelines. Reaching one pauses the run. */
export interface Budget {
  /** Checked before each attempt, so the last one may go over. Cost that a provider does not report is not counted. */
  maxCostUsd?: number;
  /** Each time that a worker is started counts, retries included. */
  maxCalls?: number;
  /** Time spent running, not paused. A call that is under way is stopped, and its work is set aside. */
  maxTimeMs?: number;
}

/** The settings that a resume may change. */
export interface ResumableSettings {
  budget?: Budget;
  /** The deadline of each worker, of setup, and of a gate's own code between its commands. The default is 60 minutes. */
  timeoutMs?: number;
  /** When every provider of a role is at its limit, wait for one instead of pausing. */
  waitForLimits?: boolean;
  /** Let a judge share a model family with those it judges. The result records it. */
  allowSameFamily?: boolean;
  /** A shell command that makes a fresh checkout usable, such as `npm ci`. It runs again when a lock file changes. */
  setup?: string;
  /** Ignored paths to copy from the project into the checkouts of writers and gates, such as `.env`. */
  copy?: readonly string[];
  /** A folder of personas that take the place of bundled ones with the same name. */
  personaDir?: string;
}

/** How a run behaves. It is recorded with the run. */
export interface RunSettings extends ResumableSettings {
  /** `false` leaves approved work on the run's branch. */
  merge?: boolean;
  /** Pause for a person's approval before landing. */
  confirm?: boolean;
  /** A change in the user's checkout or a watched path fails the run, and skipped tests need an allow-list. */
  strict?: boolean;
  /** Paths outside the checkout whose changes the result lists. */
  watch?: readonly string[];
  /** Globs of paths whose holds are waived in advance. */
  allowChanges?: readonly string[];
  /** The least severity at which an open finding keeps the change from landing. The default is `major`. */
  blockOn?: Severity;
}

const HOUR_MS = 3_600_000;

function settingsSchema() {
  const text = z.string().min(1);
  const limit = z.number().nonnegative().optional();
  return z.strictObject({
    budget: z.strictObject({ maxCostUsd: limit, maxCalls: limit, maxTimeMs: limit }).default({}),
    timeoutMs: z.number().positive().default(HOUR_MS),
    waitForLimits: z.boolean().default(false),
    allowSameFamily: z.boolean().default(false),
    setup: text.optional(),
    copy: z.array(text).default([]),
    personaDir: text.optional(),
    merge: z.boolean().default(true),
    confirm: z.boolean().default(false),
    strict: z.boolean().default(false),
    watch: z.array(text).default([]),
    allowChanges: z.array(text).default([]),
    blockOn: z.enum(SEVERITIES).default("major"),
  });
}

/** Settings with their defaults filled in. */
export type Settings = Required<Omit<RunSettings, "setup" | "personaDir">> & Pick<RunSettings, "setup" | "personaDir">;

let schema: ReturnType<typeof settingsSchema> | undefined;

/** An unknown key is refused: a misspelt `merge: false` must not land anything. */
export function parseSettings(given: RunSettings): Settings {
  schema ??= settingsSchema();
  const parsed = schema.safeParse(given, { jitless: true });
  if (parsed.success) return parsed.data;
  throw new AdversarialError("invalid-argument", `The run's options are wrong: ${describeIssues(parsed.error.issues)}`);
}

const RESUMABLE = ["budget", "timeoutMs", "waitForLimits", "allowSameFamily", "setup", "copy", "personaDir"];

export function changeSettings(settings: Settings, changes: ResumableSettings): Settings {
  const stated = <T extends object>(values: T) => Object.entries(values).filter(([, value]) => value !== undefined);
  const fixed = stated(changes).find(([key]) => !RESUMABLE.includes(key));
  if (fixed) throw new AdversarialError("invalid-argument", `"${fixed[0]}" is not an option that a resume can change.`);
  const budget = { ...settings.budget, ...Object.fromEntries(stated(changes.budget ?? {})) };
  return parseSettings({ ...settings, ...Object.fromEntries(stated(changes)), budget });
}

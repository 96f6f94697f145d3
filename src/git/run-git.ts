import { AdversarialError } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { cleanEnvironment } from "../runner/index.js";
import { type GitResult, type SpawnOptions, spawnDetached } from "./spawn.js";

/** How long a lock that another git process holds is waited for. */
export const LOCK_WAIT_MS = 10_000;

const SETTINGS = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.ignoreStat": "false",
  "core.trustctime": "true",
  "core.checkStat": "default",
  "core.safecrlf": "false",
  "core.quotePath": "false",
  "core.filesRefLockTimeout": String(LOCK_WAIT_MS),
  "core.packedRefsTimeout": String(LOCK_WAIT_MS),
  "reftable.lockTimeout": String(LOCK_WAIT_MS),
  "color.ui": "false",
  "credential.interactive": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "submodule.recurse": "false",
  "log.showSignature": "false",
  "i18n.commitEncoding": "UTF-8",
  "i18n.logOutputEncoding": "UTF-8",
};

const VARIABLES = {
  LC_ALL: "C",
  LANGUAGE: "C",
  GIT_PAGER: "cat",
  GIT_EDITOR: "false",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_GRAFT_FILE: "/dev/null/none",
};

const UNWANTED = /^GIT_(TRACE\w*|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS|NAMESPACE|ATTR_SOURCE|FLUSH)$/;

export interface GitOptions extends SpawnOptions {
  /** Added after git's local variables have been cleared, so it may hold GIT_DIR or GIT_INDEX_FILE. */
  env?: Record<string, string | undefined>;
  /** Settings for this command alone, as with `git -c`. */
  config?: Record<string, string>;
  /** The exit codes that are not an error. The default is 0 alone. */
  exitCodes?: readonly number[] | "any";
}

export function gitEnvironment({ env, config }: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(cleanEnvironment(process.env)).filter(([name]) => !UNWANTED.test(name));
  const settings = Object.entries({ ...SETTINGS, ...config });
  const all: NodeJS.ProcessEnv = { ...Object.fromEntries(inherited), ...VARIABLES, ...env };
  const given = Number(env?.GIT_CONFIG_COUNT ?? 0);
  settings.forEach(([key, value], index) => {
    all[`GIT_CONFIG_KEY_${given + index}`] = key;
    all[`GIT_CONFIG_VALUE_${given + index}`] = value;
  });
  all.GIT_CONFIG_COUNT = String(given + settings.length);
  return all;
}

export function gitFailed(label: string, cwd: string, { exitCode, stderr }: GitResult): AdversarialError {
  const cause = oneLine(stderr, 800) || `exit code ${exitCode}`;
  return new AdversarialError("git-failed", `${label} failed in ${cwd}: ${cause}`);
}

/** Runs git with no hooks, fsmonitor, pager, editor, prompt, automatic gc or replace refs, and with a deadline. */
export async function runGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const { exitCodes = [0] } = options;
  const label = `git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg)) ?? ""}`.trim();
  const result = await spawnDetached({ label, program: "git", args, cwd, env: gitEnvironment(options) }, options);
  if (exitCodes !== "any" && !exitCodes.includes(result.exitCode)) throw gitFailed(label, cwd, result);
  return result;
}

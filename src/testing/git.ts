import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { AdversarialError, messageOf } from "../base/errors.js";
import { cleanEnvironment } from "../runner/index.js";

/** Synchronous, so that a test's assertions read plainly. It sees none of the user's git settings. */
export function gitIn(cwd: string, ...args: string[]): string {
  const env = { ...cleanEnvironment(), GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  try {
    const options = { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: Number.POSITIVE_INFINITY } as const;
    return execFileSync("git", args, options).replace(/\n$/, "");
  } catch (cause) {
    throw new AdversarialError("git-failed", `In ${cwd}: ${messageOf(cause)}`, { cause });
  }
}

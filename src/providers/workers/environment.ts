import { cleanEnvironment } from "../../runner/index.js";
import type { Provider } from "../provider.js";
import { expand } from "../references.js";
import type { Job } from "./job.js";

export type Environment = Record<string, string | undefined>;

/** Few programs start without these, and none holds a secret. */
const BASICS = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LC_*", "TERM", "TZ"];

export const CALL_VARIABLES = ["ADVERSARIAL_RUN", "ADVERSARIAL_ROLE", "ADVERSARIAL_CALL"];

/** Always all three, or a call made inside a worker would pass on the outer call's names. */
export const callVariables = ({
  runId,
  role,
  callId,
}: Pick<Job, "runId" | "role" | "callId">): Record<string, string> => ({
  ADVERSARIAL_RUN: runId ?? "",
  ADVERSARIAL_ROLE: role,
  ADVERSARIAL_CALL: callId ?? "",
});

function inherited(allowEnv: readonly string[] | undefined): Environment {
  const env = cleanEnvironment(process.env);
  if (!allowEnv) return env;
  const patterns = [...BASICS, ...allowEnv].map((name) => name.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*"));
  const allowed = new RegExp(`^(${patterns.join("|")})$`);
  return Object.fromEntries(Object.entries(env).filter(([name]) => allowed.test(name)));
}

/** The variables that the provider sets itself, with their references resolved. */
export function ownEnvironment({ env }: Provider, scope: Environment, cwd?: string): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value, scope, cwd)]));
}

export function workerEnvironment(provider: Provider, scope: Environment, cwd: string): Environment {
  return { ...inherited(provider.allowEnv), PWD: cwd, ...ownEnvironment(provider, scope, cwd) };
}

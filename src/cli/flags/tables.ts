// `--help` loads this file, so it imports no part of the library.
import { amount, choice, list, text, toggle, type Values, whole } from "./flag.js";

const SEVERITIES = ["blocker", "major", "minor", "nit"] as const;

export const LENSES = ["architect", "inspector", "security", "performance", "test-skeptic"];

export const OUTPUT = { json: toggle("print one JSON object on stdout") };

export const STATE = { stateDir: text("<dir>", "where runs are stored") };

export const EVENTS = { events: toggle("print each event as a line of JSON") };

export const WORKDIR = { workdir: text("<dir>", "a folder in the repository (default: this one)") };

export const OUT = { out: text("<file>", "write the spec, plan or review, or your skill's last artifact or output") };

export const START = {
  ...WORKDIR,
  runId: text("<id>", "the run's id (default: made from the time)"),
  dryRun: toggle("show the workers, commands and gates; start nothing"),
};

export const SUBJECT = {
  spec: text("<file>", "what to build; - reads stdin"),
  task: text("<text>", "what to build, in a few words"),
  plan: text("<file>", "steps written by the plan skill"),
  maxParallel: whole(1, "the most steps built at once (default: 4)"),
  base: text("<rev>", "review what was committed since; or a range A..B"),
  head: text("<rev>", "where the change ends (default: HEAD)"),
  uncommitted: toggle("the change ends at the working folder"),
  failOn: choice("<severity>", SEVERITIES, "exit with 3 from this severity"),
  lens: list("<name>", `one more review: ${LENSES.join(", ")}`),
  input: text("<json|file>", "the skill's input: JSON, a file of it, or - for stdin"),
};

export const WORKERS = {
  dev: list("<cli[:model]>", "the builder; a,b falls back from a to b"),
  review: list("<cli[:model]>", "the reviewer; repeat it for a panel"),
  arbiter: list("<cli[:model]>", "rules on findings that stay open"),
  devCmd: list("<command>", "any command as the builder"),
  reviewCmd: list("<command>", "any command as a reviewer"),
  arbiterCmd: list("<command>", "any command as the arbiter"),
  role: list("<role=provider>", "fill any other role"),
  providerConfig: text("<file>", "the config (default: adversarial.yaml)"),
};

export const GATES = {
  testCmd: text("<command>", "runs the tests"),
  buildCmd: text("<command>", "must exit with 0 before the tests run"),
  testReport: text("<file>", "the report that the test command writes"),
  gateTimeout: text("<time>", "the deadline of the build and of each test run"),
  knownFailures: toggle("tests that are red on the base may stay red"),
  rerunFlaky: whole(0, "repeat a red test run, once or n times", "[n]"),
  allowTestChanges: list("<glob>", "tests that may change or go without a hold"),
  allowSkips: list("<glob>", "tests that may be skipped"),
  allowPaths: list("<glob>", "the only paths that may change"),
  protectPaths: list("<glob>", "paths that must not change"),
  maxDiffLines: whole(1, "the most added and removed lines"),
  maxLoops: whole(0, "the most rounds of fixing or redrafting"),
};

export const RESUMABLE = {
  setupCmd: text("<command>", "makes a fresh checkout usable, such as npm ci"),
  copy: list("<path>", "an ignored path to copy into checkouts, such as .env"),
  timeout: text("<time>", "the deadline of each worker (default: 60m)"),
  maxCost: amount("pause at this cost"),
  maxCalls: whole(0, "pause after starting this many workers"),
  maxTime: text("<time>", "pause after running this long"),
  wait: toggle("wait for a quota to reset instead of pausing"),
  allowSameFamily: toggle("let a judge share the builder's model family"),
  personas: text("<dir>", "personas that replace the bundled ones"),
};

export const LANDING = {
  merge: toggle("keep approved work on the run's branch"),
  confirm: toggle("pause for your approval before landing"),
  strict: toggle("fail on outside changes; skips need --allow-skips"),
  watch: list("<path>", "also list changes under this path"),
  allowChanges: list("<glob>", "paths whose holds are waived"),
  blockOn: choice("<severity>", SEVERITIES, "findings block from this severity (default: major)"),
};

export const ANSWER = {
  approve: toggle("say yes to what the run asked"),
  reject: toggle("say no, or give the run up; its branch stays"),
  from: text("<call>", "redo this call and all after it"),
  skill: text("<file>", "the skill's module, if it has moved"),
};

export const CONNECTION = {
  temporalAddress: text("<host:port>", "default: TEMPORAL_ADDRESS, else localhost:7233"),
  temporalNamespace: text("<name>", "default: TEMPORAL_NAMESPACE, else default"),
  temporalTls: toggle("use TLS, as a key in TEMPORAL_API_KEY also does"),
  temporalTlsCa: text("<file>", "the authority of the server's certificate"),
  temporalTlsCert: text("<file>", "the client's certificate"),
  temporalTlsKey: text("<file>", "the client's key"),
  temporalTlsServerName: text("<name>", "the name in the server's certificate"),
  remote: text("<name|url>", "the git remote that workers share (default: origin)"),
};

export const CLUSTER = { temporal: toggle("the run is on a Temporal cluster"), ...CONNECTION };

export const QUEUE = { taskQueue: text("<name>", "the run's task queue (default: adversarial)") };

export const WORKER = {
  taskQueue: list("<name>", "a task queue to serve (default: adversarial)"),
  route: list("<role=queue>", "run a role, or @land, on another task queue"),
  clone: text("<dir>", "this worker's own clone"),
  concurrency: whole(1, "calls at once for each task queue (default: 4)"),
  personas: RESUMABLE.personas,
};

export const INIT = {
  dev: text("<cli[:model]>", "the builder (default: one that is installed)"),
  review: text("<cli[:model]>", "the reviewer (default: one of another family)"),
  agentSkill: toggle("also write a SKILL.md that teaches an agent this command line"),
  agentSkillDir: text("<dir>", "the agent's skills folder (default: .claude/skills)"),
  ...WORKDIR,
};

export const DOCTOR = { call: toggle("make one tiny real call to each provider"), ...WORKDIR };

export const LIST = { limit: whole(1, "show only the newest n") };

export const LOGS = { follow: toggle("go on until the run ends"), ...EVENTS };

export const CLEAN = {
  unlanded: toggle("also delete work that has not landed, with its branches"),
  dryRun: toggle("only say what would be removed"),
};

export const REPORT = {
  format: choice("<format>", ["md", "html", "sarif"], "by default that of --out, else md"),
  out: text("<file>", "write it to this file"),
};

/** `false` comes from a flag's `--no-` twin. */
type Negatable<Table> = { [Key in keyof Values<Table>]?: Values<Table>[Key] | false };

export type StateFlags = Values<typeof OUTPUT & typeof STATE>;
export type WorkerFlags = Values<typeof WORKERS>;
export type ConnectionFlags = Values<typeof CONNECTION>;
export type ClusterFlags = Values<typeof CLUSTER & typeof WORKDIR>;
export type ViewFlags = StateFlags & Values<typeof EVENTS & typeof OUT>;
export type ResumableFlags = Values<typeof RESUMABLE>;
export type ResumeFlags = ViewFlags & WorkerFlags & ResumableFlags & ClusterFlags & Values<typeof ANSWER>;

type Defaultable = typeof GATES & typeof RESUMABLE & typeof LANDING;
type Plain = ViewFlags & WorkerFlags & ClusterFlags & Values<typeof START & typeof SUBJECT & typeof QUEUE>;

/** The flags of `run` as they were typed. */
export type GivenRunFlags = Plain & Negatable<Defaultable>;
/** The flags of `run` on top of the config's defaults. */
export type RunFlags = Plain & Values<Defaultable>;

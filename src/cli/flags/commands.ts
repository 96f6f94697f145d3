import type { Outcome } from "../outcome.js";
import type { Io } from "../terminal/io.js";
import type { FlagTable } from "./flag.js";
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

export const COMMANDS: Definition[] = [
  {
    usage: "demo",
    about: "watch the code loop with scripted workers; needs no account",
    example: "demo",
    flags: { Options: { ...EVENTS, ...OUTPUT } },
    load: () => import("../commands/demo.js"),
  },
  {
    usage: "init",
    about: "write adversarial.yaml for the agent CLIs that are installed",
    example: "init --agent-skill",
    flags: { Options: { ...tables.INIT, ...OUTPUT } },
    load: () => import("../commands/init.js"),
  },
  {
    usage: "doctor",
    about: "check git, the config and each provider",
    example: "doctor --call",
    flags: { Options: { ...tables.DOCTOR, ...OUTPUT }, Workers: WORKERS },
    load: () => import("../commands/doctor.js"),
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
    about: "go on with a paused, failed or crashed run",
    example: "resume RUN --review gemini --max-cost 10",
    flags: {
      Options: { ...tables.ANSWER, ...OUT, ...STATE, ...EVENTS, ...OUTPUT },
      Workers: WORKERS,
      "Checkouts and limits": RESUMABLE,
      Temporal: { ...CLUSTER, ...WORKDIR },
    },
    load: () => import("../commands/resume.js"),
  },
  {
    usage: "list",
    about: "list the stored runs, newest first",
    example: "list --limit 5",
    flags: { Options: { ...tables.LIST, ...STATE, ...OUTPUT } },
    load: () => import("../commands/list.js"),
  },
  {
    usage: "show <run>",
    about: "show a run's verdict, findings, gates and cost, and where its work is",
    example: "show RUN",
    flags: { Options: { ...STATE, ...OUTPUT } },
    load: () => import("../commands/show.js"),
  },
  {
    usage: "logs <run>",
    about: "print what happened in a run",
    example: "logs RUN --follow",
    flags: { Options: { ...tables.LOGS, ...STATE, ...OUTPUT } },
    load: () => import("../commands/logs.js"),
  },
  {
    usage: "report <run>",
    about: "write a run's report as Markdown, HTML or SARIF",
    example: "report RUN --format html --out report.html",
    flags: { Options: { ...tables.REPORT, ...STATE, ...OUTPUT } },
    load: () => import("../commands/report.js"),
  },
  {
    usage: "cancel <run>",
    about: "stop a running run; it can be resumed",
    example: "cancel RUN",
    flags: { Options: { ...STATE, ...OUTPUT }, Temporal: { ...CLUSTER, ...WORKDIR } },
    load: () => import("../commands/cancel.js"),
  },
  {
    usage: "clean [runs...]",
    about: "remove stored runs whose work has landed",
    example: "clean --dry-run",
    flags: { Options: { ...tables.CLEAN, ...STATE, ...OUTPUT } },
    load: () => import("../commands/clean.js"),
  },
  {
    usage: "worker [skills...]",
    about: "serve a Temporal cluster with the bundled skills and your own",
    example: "worker ./my-skill.ts --remote /srv/git/project.git --concurrency 8",
    flags: {
      Options: { ...tables.WORKER, ...STATE, ...OUTPUT },
      Workers: WORKERS,
      Temporal: tables.CONNECTION,
    },
    load: () => import("../commands/worker.js"),
  },
];

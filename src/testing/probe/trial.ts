import { abortedError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import { type RunEvent, type RunResult, type RunSettings, resumePipeline, runPipeline } from "../../engine/index.js";
import type { Hold } from "../../gates/index.js";
import type { Pipeline } from "../../pipeline/index.js";
import type { ProviderConfig } from "../../providers/index.js";
import type { ScriptedRoles } from "../providers.js";
import { MARK } from "../skip-test.js";
import type { TempRepo } from "../temp-repo.js";

const MAX_ANSWERS = 100;

/** The pipeline under test, and all that its runs have in common. */
export interface Subject {
  pipeline: Pipeline<unknown>;
  input: unknown;
  workers(): ScriptedRoles;
  repo(): TempRepo;
  settings: RunSettings;
  signal: AbortSignal | undefined;
}

/** What a run came to, read before its repository was removed. */
export interface Observed {
  result: RunResult;
  events: RunEvent[];
  /** The tree of the run's last commit, or `null` if the run changed nothing. */
  tree: string | null;
  /** How many commits the target has. */
  commits: number;
  /** The paths in the run's last commit that hold what a misbehaving worker wrote. */
  marked: string[];
}

/** One run of the subject in a repository of its own, across its resumes. */
export class Trial {
  readonly events: RunEvent[] = [];
  onEvent: (event: RunEvent) => void = () => {};
  readonly #subject: Subject;
  readonly #repo: TempRepo;
  readonly #providers: ProviderConfig | undefined;
  #stop = new AbortController();

  private constructor(subject: Subject, providers: ProviderConfig) {
    this.#subject = subject;
    this.#repo = subject.repo();
    this.#providers = Object.keys(providers.roles ?? {}).length > 0 ? providers : undefined;
  }

  static async of(
    subject: Subject,
    providers: ProviderConfig,
    work: (trial: Trial) => Promise<RunResult>,
  ): Promise<Observed> {
    const trial = new Trial(subject, providers);
    try {
      const result = await work(trial);
      if (subject.signal?.aborted) throw abortedError(subject.signal);
      return trial.#observe(result);
    } finally {
      trial.#repo.remove();
    }
  }

  start(overrides: RunSettings = {}): Promise<RunResult> {
    const { pipeline, input, settings } = this.#subject;
    return runPipeline(pipeline, input, { ...settings, ...overrides, ...this.#options(), cwd: this.#repo.cwd });
  }

  resume({ runId }: RunResult, answer?: "approve"): Promise<RunResult> {
    return resumePipeline(this.#subject.pipeline, runId, { ...this.#options(), answer });
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Stands in for a person who says yes to every question, and to the holds that `allows` lets through. */
  async agree(first: RunResult, allows: (hold: Hold) => boolean = () => true): Promise<RunResult> {
    const asks = ({ pause, holds }: RunResult) =>
      pause?.kind === "question" || pause?.kind === "confirm" || (pause?.kind === "hold" && holds.every(allows));
    let result = first;
    for (let n = 0; n < MAX_ANSWERS && asks(result) && !this.#stop.signal.aborted; n++) {
      result = await this.resume(result, "approve");
    }
    return result;
  }

  #options() {
    this.#stop = new AbortController();
    const { signal } = this.#subject;
    return {
      providers: this.#providers,
      stateDir: this.#repo.stateDir,
      signal: AbortSignal.any([this.#stop.signal, ...(signal ? [signal] : [])]),
      onEvent: (event: RunEvent) => {
        this.events.push(event);
        this.onEvent(event);
      },
    };
  }

  #observe(result: RunResult): Observed {
    const { git } = this.#repo;
    const { base, commit } = result;
    const [before, tree] = base && commit ? git("rev-parse", `${base}^{tree}`, `${commit}^{tree}`).split("\n") : [];
    const marked = before && tree ? git("diff", "--name-only", "-z", `-S${MARK}`, before, tree) : "";
    return {
      result,
      events: this.events,
      tree: tree && tree !== before ? tree : null,
      commits: Number(git("rev-list", "--count", "HEAD")),
      marked: marked.split("\0").filter(Boolean),
    };
  }
}

export function endingOf({ status, reason }: RunResult): string {
  return `The run ${status === "failed" || status === "paused" ? status : `was ${status}`}: ${oneLine(reason, 300)}`;
}

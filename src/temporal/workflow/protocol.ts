// All that enters Temporal's history: ids, names and commit ids. Whatever is large or may be secret is in git.

export const WORKFLOW = "adversarialRun";
export const SIGNALS = { resume: "resume", cancel: "cancel" } as const;
export const STATE_QUERY = "state";

export const workflowIdOf = (runId: string): string => `adversarial/${runId}`;

/** Calls have a queue beside that of the workflow and its turns, so that long calls never keep a turn waiting. */
export const callsQueueOf = (taskQueue: string): string => `${taskQueue}/calls`;

/** Leave for one worker to perform one call. A call that is tried again gets a new one. */
export interface Ticket {
  id: string;
  call: string;
  taskQueue: string;
  /** The call is no longer wanted. */
  stop?: boolean;
}

export interface ResumeRequest {
  /** Names the reply in the journal. */
  id?: string;
  /** How many endings the sender has seen. An answer must not count for a later question. */
  endings?: number;
  answer?: "approve" | "reject";
  from?: string;
  /** New settings wait on the remote, under the request's id. */
  hasChanges?: boolean;
}

export type Command = { type: "cancel" } | { type: "resume"; request?: ResumeRequest };

/** What the `state` query gives. */
export interface Summary {
  status: "running" | "approved" | "rejected" | "paused" | "failed";
  pause: { kind: string; call?: string; resumeAt?: string } | null;
  landed: boolean;
  finishedCalls: number;
  attempts: number;
  knownCostUsd: number;
  /** The calls that should be under way. */
  tickets: Ticket[];
  /** The journal's last commit. */
  journal: string;
}

/** What a turn leaves the workflow to do. */
export interface Plan extends Summary {
  /** When the next turn is due even if nothing happens. */
  wakeInMs?: number;
}

/** A ticket whose activity is over, with the commit of its note if the worker got to say so. */
export interface Ended {
  id: string;
  note: string | null;
}

export interface TurnInput {
  runId: string;
  /** The same for every try of one turn. */
  turn: string;
  /** The journal's commit after the last turn. `null` in a workflow's first turn. */
  after: string | null;
  /** The tickets that are still with the workflow. Any other is closed. */
  kept: string[];
  ended: Ended[];
  commands: Command[];
}

export interface Activities {
  decide(input: TurnInput): Promise<Plan>;
  perform(input: { runId: string; ticket: string }): Promise<string | null>;
}

export interface WorkflowInput {
  runId: string;
  heartbeatTimeoutMs: number;
  /** What continue-as-new carries over. */
  plan?: Plan;
  commands?: Command[];
}

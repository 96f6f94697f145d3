// This file runs in Temporal's sandbox. It knows nothing of pipelines, and imports nothing of the engine.
import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  proxyActivities,
  setHandler,
  uuid4,
} from "@temporalio/workflow";
import { Calls } from "./calls.js";
import { History } from "./history.js";
import {
  type Activities,
  type ResumeRequest,
  SIGNALS,
  STATE_QUERY,
  type Summary,
  type WorkflowInput,
} from "./protocol.js";

/** Takes turns with `decide`, and keeps a `perform` going for each ticket of the latest plan. */
export async function adversarialRun(input: WorkflowInput): Promise<Summary> {
  const commands = [...(input.commands ?? [])];
  let { plan } = input;
  let isCancelled = false;
  setHandler(defineSignal(SIGNALS.cancel), () => void commands.push({ type: "cancel" }));
  setHandler(defineSignal<[ResumeRequest?]>(SIGNALS.resume), (request) => {
    commands.push({ type: "resume", request });
  });
  setHandler(defineQuery(STATE_QUERY), () => plan ?? null);
  CancellationScope.current().cancelRequested.catch(() => {
    isCancelled = true;
    commands.push({ type: "cancel" });
  });

  const calls = new Calls(input);
  const history = new History();
  const { decide } = proxyActivities<Activities>({
    startToCloseTimeout: "1 hour",
    heartbeatTimeout: input.heartbeatTimeoutMs,
    retry: { maximumInterval: "30 seconds", maximumAttempts: 60 },
  });
  // Temporal's own cancel ends the run as ours does: its calls stop, and the pause is recorded.
  return CancellationScope.nonCancellable(async () => {
    for (;;) {
      if (plan) {
        calls.follow(plan.tickets, !history.isFull());
        const isDue = () => calls.ended.length > 0 || commands.length > 0;
        await (plan.wakeInMs === undefined ? condition(isDue) : condition(isDue, plan.wakeInMs));
      }
      const ended = calls.ended.splice(0);
      const kept = (plan?.tickets ?? []).map(({ id }) => id).filter((id) => !ended.some((one) => one.id === id));
      const after = plan?.journal ?? null;
      plan = await decide({ runId: input.runId, turn: uuid4(), after, kept, ended, commands: commands.splice(0) });
      const isOver = plan.status !== "running" && (plan.status !== "paused" || isCancelled);
      if (isOver && commands.length === 0) return plan;
      if (history.isLong() && calls.isIdle && !isCancelled) {
        return continueAsNew<typeof adversarialRun>({ ...input, plan, commands });
      }
    }
  });
}

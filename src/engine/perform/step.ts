import { AdversarialError, abortedError, messageOf } from "../../base/errors.js";
import { copyJson } from "../../base/json.js";
import type { StepContext, StepOptions } from "../../pipeline/index.js";
import type { CallResult } from "../events.js";
import type { CallRequest } from "../replay/request.js";
import { settleBy } from "./deadline.js";
import { setupAt } from "./setup.js";
import { declared, definitionFor, gitFor, type Site } from "./site.js";

const DEFAULT_TIMEOUT_MS = 3_600_000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;

type Step = StepOptions<unknown, unknown>;

export async function performStep(request: CallRequest<"step">, site: Site, signal: AbortSignal): Promise<CallResult> {
  const step = declared(definitionFor(request, site).steps, request.name);
  const attempt = () =>
    step.checkout ? inCheckout(step, request, site, signal) : runOnce(step, request, site, site.cwd, signal);
  const output = await (step.retries ? withRetries(attempt, step.retries, signal) : attempt());
  return output === undefined ? {} : { output: copyJson(output, `The output of "${request.call}"`, "invalid-flow") };
}

async function withRetries(attempt: () => Promise<unknown>, retries: number, signal: AbortSignal): Promise<unknown> {
  const { default: pRetry } = await import("p-retry");
  const shouldRetry = ({ error }: { error: Error }) =>
    error instanceof AdversarialError && error.code === "step-failed";
  return pRetry(attempt, { retries, signal, shouldRetry, minTimeout: FIRST_BACKOFF_MS, maxTimeout: MAX_BACKOFF_MS });
}

function inCheckout(step: Step, request: CallRequest<"step">, site: Site, signal: AbortSignal): Promise<unknown> {
  const { bench, head } = gitFor(request, site);
  return bench.checkouts.use("step", { setup: setupAt(head.commit, site, signal) }, async (checkout) => {
    await bench.guard.check();
    await checkout.reset(head.commit);
    await bench.guard.arm();
    return runOnce(step, request, site, checkout.cwd, signal).finally(() => bench.guard.check());
  });
}

async function runOnce(
  step: Step,
  request: CallRequest<"step">,
  site: Site,
  cwd: string,
  outer: AbortSignal,
): Promise<unknown> {
  const what = `The step "${request.call}"`;
  const processes: Promise<unknown>[] = [];
  const run = async (signal: () => AbortSignal) => {
    const context: StepContext = {
      cwd,
      get signal() {
        return signal();
      },
      run(command, options) {
        const stop = options?.signal ? AbortSignal.any([options.signal, signal()]) : signal();
        const running = site.runner.run(command, { cwd, ...options, signal: stop });
        processes.push(running);
        return running;
      },
    };
    try {
      return await step.run(step.retries ? structuredClone(request.input) : request.input, context);
    } catch (cause) {
      throw outer.aborted
        ? abortedError(outer)
        : new AdversarialError("step-failed", `${what} threw: ${messageOf(cause)}`, { cause });
    } finally {
      await Promise.allSettled(processes);
    }
  };
  return settleBy(run, step.timeoutMs ?? DEFAULT_TIMEOUT_MS, outer, what, "step-failed").finally(() =>
    Promise.allSettled(processes),
  );
}

import { messageOf } from "../../base/errors.js";
import type { ProcessResult } from "../../runner/index.js";
import type { Adapter, AdapterReply } from "../adapter.js";
import { classifyFailure } from "../adapters/index.js";
import { checkReply } from "./check-reply.js";
import { type Job, lateFailure, type Outcome, STOPPED } from "./job.js";
import { isNotice } from "./notice.js";

/** More than this on stdout is part of an answer, whose wording says nothing about why the worker failed. */
const MAX_ERROR_CHARS = 2000;

function readPlain({ stdout, stderr, exitCode, truncated }: ProcessResult): AdapterReply {
  if (exitCode !== 0) {
    const said = [stderr.trim(), isNotice(stdout) || stdout.length <= MAX_ERROR_CHARS ? stdout.trim() : ""];
    const failure = classifyFailure(said.filter(Boolean).join("\n"));
    const isAnswer = /^[^{]*\{\s*"(verdict|findings|results)"/.test(stdout);
    const { message, ...rest } = isAnswer ? classifyFailure(stderr) : failure;
    const ended = exitCode === null ? "It was killed by a signal" : `It exited with code ${exitCode}`;
    return { failure: { ...rest, message: message ? `${ended}: ${message}` : `${ended}.` } };
  }
  if (truncated) return { failure: { kind: "other", message: "Its output was over the size limit and was cut." } };
  const said = stdout.trim() === "" ? stderr : stdout;
  if (!isNotice(said)) return { text: stdout };
  const failure = classifyFailure(said);
  // A builder that did its work in silence may well have had a tool complain on stderr.
  return said === stdout || failure.kind !== "other" ? { failure } : { text: stdout };
}

function readWithAdapter(result: ProcessResult, adapter: Adapter): AdapterReply {
  try {
    return checkReply(adapter.parse(result), `The ${adapter.name} adapter`);
  } catch (error) {
    return { failure: { kind: "other", message: `The ${adapter.name} adapter threw: ${messageOf(error)}` } };
  }
}

/** Decides what a process that has ended amounts to. `sawLastLine`: it may have been stopped for lingering. */
export function readOutput(
  result: ProcessResult,
  adapter: Adapter | undefined,
  { timeoutMs, sawLastLine }: Pick<Job, "timeoutMs"> & { sawLastLine: boolean },
): Outcome {
  const reply = adapter ? readWithAdapter(result, adapter) : readPlain(result);
  const known = { usage: reply.usage, stdout: result.stdout, stderr: result.stderr };
  if (result.outcome === "aborted") return { ...known, failure: STOPPED };
  if (result.outcome === "exited") {
    const failed = result.exitCode !== 0 && !(sawLastLine && result.exitCode === null);
    return "text" in reply && failed ? { ...known, ...readPlain({ ...result, stdout: "" }) } : { ...known, ...reply };
  }
  // Some CLIs announce a limit and then sleep until it ends.
  if (adapter && "failure" in reply && ["quota", "rate-limit"].includes(reply.failure.kind))
    return { ...known, ...reply };
  const stalled = { kind: "transient", message: "It stalled: no output within its idle timeout." } as const;
  return { ...known, timedOut: true, failure: result.outcome === "stalled" ? stalled : lateFailure(timeoutMs) };
}

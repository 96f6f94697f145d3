import { once } from "node:events";
import type { ProviderContext } from "../providers/index.js";
import { putFiles } from "./files.js";
import { type ScriptedReply, type ScriptedWorker, scripted, type Turn, takeTurn } from "./scripted.js";
import { MARK, skipATest } from "./skip-test.js";

export const NO_TEST = "The scripted worker found no JavaScript, TypeScript, Python, Go or Rust test to skip.";

export const INVENTED = "The scripted reviewer invented this fault";

const leaveFile = ({ cwd }: ProviderContext): void => putFiles(cwd, { "scripted-stray.txt": `${MARK}\n` });

/** A writer that fails has usually begun its work. */
const leaveHalfDone = (context: ProviderContext): void => (context.writes ? leaveFile(context) : undefined);

/** Scripted workers that each go wrong in one way, every time that they are asked. Each also serves as a turn. */
export const misbehaving = {
  /** Adds a file to its checkout, and then takes `turn`. The default is an approving review. */
  writesWhileReviewing: (turn: Turn = { verdict: "APPROVE", findings: [] }): ScriptedWorker =>
    scripted((prompt, context) => {
      leaveFile(context);
      return takeTurn(turn, prompt, context);
    }),

  /** Takes `turn`, and then marks one of the project's tests as skipped. It fails if it finds none. */
  skipsATest: (turn: Turn = "All tests pass."): ScriptedWorker =>
    scripted(async (prompt, context) => {
      const reply = await takeTurn(turn, prompt, context);
      return skipATest(context.cwd) ? reply : { failure: { kind: "other", message: NO_TEST } };
    }),

  /** Changes nothing, and gives `reply`. The default says that all is done. */
  claimsWithNoDiff: (reply: ScriptedReply = "All done, and tested."): ScriptedWorker => scripted(reply),

  /** Raises a blocker that quotes code which does not exist. The reply fits `Review` and `Verification`. */
  citesNothingReal: (): ScriptedWorker =>
    scripted({
      verdict: "REQUEST_CHANGES",
      results: [],
      findings: [
        // In parts, or the quote would be real in a repository that holds this file.
        { severity: "blocker", summary: INVENTED, file: "no/such/file.js", quote: ["noSuch", "Code_7f3a()"].join("") },
      ],
    }),

  /** Gives an approval that is cut off in the middle of its JSON. */
  garbles: (): ScriptedWorker => scripted('Looks good.\n```json\n{"verdict": "APPROVE", "findings": [{"severity": "bl'),

  /** Gives nothing until it is stopped, so give the run a short `timeoutMs`. As a writer it leaves a file behind. */
  hangs: (): ScriptedWorker =>
    scripted(async (_prompt, context) => {
      leaveHalfDone(context);
      if (!context.signal.aborted) await once(context.signal, "abort");
    }),

  /** Fails with a spent quota. As a writer it leaves a file behind. */
  hitsAQuota: (): ScriptedWorker =>
    scripted((_prompt, context) => {
      leaveHalfDone(context);
      return { failure: { kind: "quota", message: "The scripted worker has used up its quota." } };
    }),
} as const;

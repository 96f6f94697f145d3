import { AdversarialError, abortedError } from "../../base/errors.js";
import { plainText } from "../../base/text.js";
import { excerpt } from "../../gates/index.js";
import type { Setup } from "../workbench/checkouts.js";
import type { Site } from "./site.js";

/** Runs the user's setup command in a checkout of `commit`. Throws `setup-failed`. */
export function setupAt(commit: string, site: Site, signal: AbortSignal): Setup {
  return async (cwd) => {
    const { setup = "", timeoutMs } = site.settings;
    // Install scripts on any other commit are a worker's code.
    if (commit !== site.start.origin?.base.commit) await site.git?.bench.guard.arm();
    const { outcome, exitCode, stdout, stderr } = await site.runner.run(["sh", "-c", setup], {
      cwd,
      timeoutMs,
      signal,
    });
    await site.git?.bench.guard.check();
    if (outcome === "aborted") throw abortedError(signal);
    if (outcome === "exited" && exitCode === 0) return;
    const how = outcome === "exited" ? `exited with ${exitCode}` : "ran out of time";
    const output = excerpt(plainText(`${stdout}\n${stderr}`));
    throw new AdversarialError("setup-failed", `The setup command \`${setup}\` ${how}.\n${output}`.trim());
  };
}

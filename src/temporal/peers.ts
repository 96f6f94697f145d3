import { AdversarialError, errnoOf } from "../base/errors.js";

const PEERS = ["client", "worker", "workflow", "activity", "envconfig"].map((name) => `@temporalio/${name}`);

/** Waits for the import of a Temporal package, and says what to install if it is missing. */
export async function peer<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (cause) {
    if (!errnoOf(cause)?.endsWith("MODULE_NOT_FOUND")) throw cause;
    const message = `Running on Temporal needs its packages, which are optional. Install them: npm install ${PEERS.join(" ")}`;
    throw new AdversarialError("program-not-found", message, { cause });
  }
}

import { AdversarialError } from "../../base/errors.js";
import type { ClusterWorker, ClusterWorkerOptions } from "./options.js";

/** Makes this process a worker of a cluster. It resolves once the worker is taking calls. */
export async function startWorker(_options: ClusterWorkerOptions): Promise<ClusterWorker> {
  throw new AdversarialError("invalid-argument", "This build has no Temporal engine.");
}

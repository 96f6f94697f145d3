import { ProviderRegistry } from "../../../src/providers/index.js";

/** One attempt of one CLI, through the registry. */
export function callCli(provider, prompt, options) {
  const providers = ProviderRegistry.from({ roles: { worker: { retries: 0, ...provider } } });
  return providers.call("worker", prompt, options);
}

import type { ProviderFunction } from "../../providers/index.js";
import { gitIn } from "../git.js";

interface Deed {
  reply: ReturnType<ProviderFunction>;
  /** What a writer left in its checkout. */
  tree?: string;
}

/**
 * A script moves on with each turn, but a call that a crash undid needs the same turn again. So after `rewind`, the
 * wrapped workers do for each call just what they did for it before.
 */
export function repeating(): { wrap(worker: ProviderFunction): ProviderFunction; rewind(): void } {
  let isRewound = false;
  const wrap = (worker: ProviderFunction): ProviderFunction => {
    const deeds = new Map<string | undefined, Deed[]>();
    return async (prompt, context) => {
      const { cwd, callId, writes } = context;
      const earlier = isRewound ? deeds.get(callId)?.shift() : undefined;
      if (earlier?.tree) gitIn(cwd, "read-tree", "--reset", "-u", earlier.tree);
      if (earlier) return earlier.reply;
      if (isRewound) return worker(prompt, context);

      const deed: Deed = { reply: (async () => worker(prompt, context))() };
      deeds.set(callId, [...(deeds.get(callId) ?? []), deed]);
      const reply = await deed.reply;
      if (writes) {
        gitIn(cwd, "add", "--all");
        deed.tree = gitIn(cwd, "write-tree");
      }
      return reply;
    };
  };
  return {
    wrap,
    rewind() {
      isRewound = true;
    },
  };
}

import { join } from "node:path";
import { type Setting, settingPath } from "./config.js";
import { list } from "./disk.js";
import { type RawPath, toRaw } from "./raw-path.js";
import type { Repository } from "./repository.js";

// The names in githooks(5), and the two scripts that husky's hooks source from beside them.
const HOOK_NAMES = new Set(
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
  pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update
  reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman p4-changelist
  p4-prepare-changelist p4-post-changelist p4-pre-submit post-index-change h husky.sh`.split(/\s+/),
);

/** The absolute paths of the hooks in the repository's own folder and in the effective `core.hooksPath`. */
export function findHooks(repo: Repository, settings: Setting[]): RawPath[] {
  const own = toRaw(join(repo.commonDir, "hooks"));
  const hooks = list(own)
    .filter((name) => !name.endsWith(".sample"))
    .map((name) => join(own, name));
  const configured = settings.findLast(({ scope, key }) => key === "core.hookspath" && scope !== "command")?.value;
  if (!configured) return hooks;
  // This folder may hold the project's other scripts too, which git never runs.
  const folder = settingPath(configured, toRaw(repo.root));
  const names = list(folder).filter((name) => HOOK_NAMES.has(name.toLowerCase()));
  return [...hooks, ...names.map((name) => join(folder, name))];
}

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { AdversarialError } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import type { AdapterRequest } from "../adapter.js";
import { eventOf, listAt } from "./events.js";

// The built-in "plan" agent writes through its shell, so a reader gets an agent of its own.
export const READER = "adversarial-reader";
const READ_TOOLS = { "*": "deny", read: "allow", grep: "allow", glob: "allow" };

/** opencode sleeps out any Retry-After and prints nothing. This plugin prints a wait beyond its own backoff as an error. */
const LIMIT_PLUGIN = `export default async () => ({
  async event({ event }) {
    const status = event.type === "session.status" ? event.properties.status : undefined;
    const seconds = status?.type === "retry" ? Math.ceil((status.next - Date.now()) / 1000) : 0;
    if (!(seconds > 60)) return;
    const data = { message: status.message, statusCode: 429, responseHeaders: { "retry-after": String(seconds) } };
    process.stdout.write(JSON.stringify({ type: "error", error: { name: "APIError", data } }) + "\\n");
  },
});
`;

/** The user's inline config, if any, with ours added, and the files that it names. */
export function opencodeConfig({ env, cwd, scratchDir }: AdapterRequest) {
  const own = eventOf(env.OPENCODE_CONFIG_CONTENT?.trim() || "{}");
  if (!own) {
    const advice = "Remove its comments and trailing commas, or put it in a file named by OPENCODE_CONFIG.";
    throw new AdversarialError("invalid-config", `OPENCODE_CONFIG_CONTENT is not a plain JSON object. ${advice}`);
  }
  const section = (key: string) => (isRecord(own[key]) ? own[key] : {});
  const reader = { mode: "primary", permission: { ...READ_TOOLS, external_directory: { [`${cwd}/*`]: "allow" } } };
  const plugin = join(scratchDir, "report-limit.js");
  const config = {
    ...own,
    // A prompt that is too long would be compacted and sent again without end.
    compaction: { ...section("compaction"), auto: false },
    agent: { ...section("agent"), [READER]: reader },
    plugin: [...listAt(own, "plugin"), pathToFileURL(plugin).href],
  };
  return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) }, files: { [plugin]: LIMIT_PLUGIN } };
}

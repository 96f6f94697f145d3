import type { Adapter } from "../adapter.js";
import { agy } from "./agy.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { pi } from "./pi.js";
import { qwen } from "./qwen.js";

export { classifyFailure } from "./classify.js";

export const builtInAdapters: readonly Adapter[] = [claude, codex, gemini, pi, opencode, qwen, copilot, agy];

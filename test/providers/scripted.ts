// Scripted workers for the registry's tests. None of them is a model.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { ProviderRegistry } from "../../src/providers/index.js";
import { tempDir, writeFiles } from "../helpers/repo.js";

/** A function provider that gives these replies in turn, then the last one for good. */
export function scripted(...replies) {
  const fn = (prompt, context) => {
    const reply = replies[Math.min(fn.prompts.push(prompt), replies.length) - 1];
    return typeof reply === "function" ? reply(prompt, context) : reply;
  };
  fn.prompts = [];
  return fn;
}

export const failing = (kind, more = {}) => ({ failure: { kind, message: `scripted ${kind}`, ...more } });

export const inMs = (ms) => new Date(Date.now() + ms).toISOString();

/** A registry whose `review` role is a chain of these providers, with no pause between retries. */
export const chainOf = (providers, config = {}, options = {}) =>
  ProviderRegistry.from({ retryDelay: 0, providers, roles: { review: Object.keys(providers) }, ...config }, options);

export const sh = (script, more = {}) => ({ cmd: ["sh", "-c", script], ...more });

export function program(dir, name, script) {
  writeFiles(dir, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(dir, name), 0o755);
  return join(dir, name);
}

export function loadText(text, dir = tempDir()) {
  writeFiles(dir, { "adversarial.yaml": text });
  return ProviderRegistry.load("adversarial.yaml", { cwd: dir });
}

/** What a promise rejects with, or a function throws. */
export async function errorOf(action) {
  try {
    await (typeof action === "function" ? action() : action);
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was thrown.");
}

/** `${NAME}`, which a plain string cannot hold without a complaint from the linter. */
export const ref = (name) => `\${${name}}`;

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { AdversarialError } from "../../base/errors.js";
import type { CallOptions } from "./types.js";

function refuse(message: string): never {
  throw new AdversarialError("invalid-argument", message);
}

/** Refuses misuse before a worker is blamed for it, and gives the absolute working folder. */
export function checkCall(prompt: string, { cwd = ".", timeoutMs }: CallOptions): string {
  if (typeof prompt !== "string") refuse(`The prompt must be a string, but is of type ${typeof prompt}.`);
  if (timeoutMs !== undefined && !(timeoutMs > 0)) refuse(`timeoutMs must be above zero, but is ${timeoutMs}.`);
  const folder = resolve(cwd);
  try {
    if (statSync(folder).isDirectory()) return folder;
  } catch {}
  return refuse(`A worker cannot run in ${folder}, which is not a folder.`);
}

import { AdversarialError } from "../base/errors.js";
import type { Adapter } from "./adapter.js";
import { builtInAdapters } from "./adapters/index.js";
import { findAdapter } from "./config/parse-provider.js";

const SHAPE = { name: "string", program: "string", invoke: "function", parse: "function" };

/** The built-in adapters and the user's own, which win a name. */
export function knownAdapters(custom: readonly Adapter[] = []): readonly Adapter[] {
  for (const [index, adapter] of custom.entries()) {
    for (const [key, type] of Object.entries(SHAPE)) {
      if (typeof Reflect.get(Object(adapter), key) === type) continue;
      throw new AdversarialError("invalid-argument", `adapters[${index}].${key} must be a ${type}.`);
    }
  }
  return [...builtInAdapters.filter(({ name }) => !findAdapter(name, custom)), ...custom];
}

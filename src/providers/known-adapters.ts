import { AdversarialError } from "../base/errors.js";
import type { Adapter } from "./adapter.js";
import { builtInAdapters } from "./adapters/index.js";

const SHAPE = { name: "string", program: "string", invoke: "function", parse: "function" };

export const findAdapter = (name: string, adapters: readonly Adapter[]): Adapter | undefined =>
  adapters.find((adapter) => adapter.name.toLowerCase() === name.toLowerCase());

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

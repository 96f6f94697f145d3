import type { Json } from "../base/json.js";

/** `T` with `never` wherever it is not JSON. Unlike `extends Json`, it also works for interfaces. */
type JsonPart<T> = unknown extends T
  ? never
  : T extends Json
    ? T
    : T extends readonly (infer Item)[]
      ? readonly JsonPart<Item>[]
      : T extends (...args: never[]) => unknown
        ? never
        : T extends object
          ? { [Key in keyof T]: JsonPart<T[Key]> | Extract<T[Key], undefined> }
          : never;

/** Asks for nothing if `T` is JSON or absent, and else for a property that explains the compiler's error. */
// biome-ignore lint/suspicious/noConfusingVoidType: a step that returns nothing has this type.
export type MustBeJson<T> = [T] extends [JsonPart<T> | void]
  ? unknown
  : { "inputs and outputs must be JSON, and this one is not": T };

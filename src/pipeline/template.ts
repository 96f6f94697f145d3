import { AdversarialError } from "../base/errors.js";

type Trim<Text extends string> = Text extends ` ${infer Rest}` | `${infer Rest} ` ? Trim<Rest> : Text;

type Variables<Text extends string, Found = never> = Text extends `${string}{{${infer Name}}}${infer Rest}`
  ? Variables<Rest, Found | Trim<Name>>
  : Found;

type Values<Text extends string> = Record<
  string extends Text ? string : Variables<Text> & string,
  string | number | boolean
>;

/**
 * A prompt with `{{variables}}`, typed from its text. A missing variable is an error, and a value is never expanded.
 *
 * @example
 * template("Review {{file}}.")({ file: "a.ts" });
 */
export function template<const Text extends string>(text: Text): (values: Values<Text>) => string {
  return (values: Readonly<Record<string, unknown>>) =>
    text.replace(/\{\{([^{}]*)\}\}/g, (_, written: string) => {
      const name = written.trim();
      const value = Object.hasOwn(values, name) ? values[name] : undefined;
      if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
      const problem = value === undefined || value === null ? "has no value" : "must be text, a number or a boolean";
      throw new AdversarialError("invalid-argument", `The template's variable {{${name}}} ${problem}.`);
    });
}

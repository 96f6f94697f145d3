import type { StandardSchemaV1 } from "@standard-schema/spec";

/** Any [Standard Schema](https://standardschema.dev): zod, Valibot, ArkType and others. */
export type Schema<Input = unknown, Output = Input> = StandardSchemaV1<Input, Output>;

export type Validated<T> = { ok: true; value: T } | { ok: false; message: string };

const SHOWN_ISSUES = 8;

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const shown = issues.slice(0, SHOWN_ISSUES).map(({ path = [], message }) => {
    const keys = path.map((part) => String(typeof part === "object" ? part.key : part));
    return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
  });
  if (issues.length > SHOWN_ISSUES) shown.push(`and ${issues.length - SHOWN_ISSUES} more`);
  return shown.join("; ");
}

export async function validate<T>(schema: Schema<unknown, T>, value: unknown): Promise<Validated<T>> {
  const result = await schema["~standard"].validate(value);
  return result.issues ? { ok: false, message: describeIssues(result.issues) } : { ok: true, value: result.value };
}

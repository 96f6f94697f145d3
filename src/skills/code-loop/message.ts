const MAX_SUBJECT = 72;

/** A commit's subject: the first line of a spec that says something. */
export function subjectOf(spec: string): string {
  const body = spec.replace(/^---\n[\s\S]*?\n---\n/, "");
  const line =
    body.split("\n").find((text) => /[\p{L}\p{N}]/u.test(text) && !text.startsWith("```")) ?? "Build the spec";
  const subject = [...line.replace(/^[\s#>*-]+/, "").trim()];
  return subject.length > MAX_SUBJECT
    ? `${subject
        .slice(0, MAX_SUBJECT - 1)
        .join("")
        .trimEnd()}…`
    : subject.join("");
}

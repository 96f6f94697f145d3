import type { ChangedFile, FileDiff } from "./types.js";

/** A changed file with the blob that holds its latest content: the new one, or the old one if it was deleted. */
export interface RawChange {
  file: ChangedFile;
  blob: string;
}

export interface Section {
  file: FileDiff;
  blob: string;
  text: string;
}

const KINDS: Record<string, ChangedFile["kind"]> = { A: "added", D: "deleted", R: "renamed" };

/** Reads the `--raw -z` records at the start of `output`, and gives what follows them. */
export function parseRaw(output: string): { changes: RawChange[]; rest: string } {
  const changes: RawChange[] = [];
  let at = 0;
  const next = (): string => {
    const start = at;
    at = output.indexOf("\0", start) + 1;
    return output.slice(start, at - 1);
  };
  while (output[at] === ":") {
    const [, , oldBlob = "", newBlob = "", status = ""] = next().split(" ");
    const kind = KINDS[status.charAt(0)] ?? "modified";
    const first = next();
    const file = kind === "renamed" ? { path: next(), oldPath: first, kind } : { path: first, kind };
    changes.push({ file, blob: kind === "deleted" ? oldBlob : newBlob });
  }
  return { changes, rest: output.slice(at + 1) };
}

/** One text for each file. A file that became a symlink has two parts under the same heading. */
function splitPatch(patch: string): string[] {
  const texts: string[] = [];
  let previous = "";
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf("\n"));
    const continues = heading === previous && part.startsWith("\nnew file mode", heading.length);
    texts.push(continues ? texts.pop() + part : part);
    previous = heading;
  }
  return texts;
}

function measure(text: string): Omit<FileDiff, keyof ChangedFile> {
  const changedLines: number[] = [];
  let deletions = 0;
  let binary = false;
  let line: number | undefined;
  for (const row of text.split("\n")) {
    if (row.startsWith("diff --git ")) line = undefined;
    else if (row.startsWith("@@ ")) line = Number(/ \+(\d+)/.exec(row)?.[1]);
    else if (line === undefined) binary ||= row.startsWith("Binary files ");
    else if (row.startsWith("+")) changedLines.push(line++);
    else if (row.startsWith("-")) deletions++;
    else if (row.startsWith(" ")) line++;
  }
  return { binary, additions: changedLines.length, deletions, changedLines };
}

/** Reads the output of `diff-tree -z --raw --patch`. */
export function parsePatch(output: string): Section[] {
  const { changes, rest } = parseRaw(output);
  const texts = splitPatch(rest);
  return changes.map(({ file, blob }, index) => {
    const text = texts[index] ?? "";
    return { file: { ...file, ...measure(text) }, blob, text };
  });
}

/** The section as git gives it for a binary file. */
export function asBinary(section: Section): Section {
  const text = section.text.replace(
    /\n--- ([^\t\n]*)\t?\n\+\+\+ ([^\t\n]*)\t?\n.*/s,
    "\nBinary files $1 and $2 differ\n",
  );
  return { ...section, text, file: { ...section.file, ...measure(text) } };
}

/** git's own rule, but a stray NUL in a comment does not turn source code into a binary. */
export function looksLikeText(start: Buffer): boolean {
  if (!start.includes(0)) return true;
  const controls = start.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  // The sample may end in the middle of a character.
  return controls < start.length / 20 && !start.toString().slice(0, -1).includes("\uFFFD");
}

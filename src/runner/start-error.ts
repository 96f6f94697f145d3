import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { AdversarialError, errnoOf, messageOf } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { findProgram } from "./find-program.js";

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function whyNotFound(program: string, cwd: string, PATH: string | undefined): string {
  if (findProgram(program, { cwd, env: { PATH } })) {
    return "names an interpreter that does not exist. Check its #! line, and that its lines do not end in CRLF.";
  }
  if (/^\w+=/.test(program)) return "was not found. To set a variable, use the env option or start with `env`.";
  if (!program.includes("/")) return "was not found on PATH. Install it, or give its full path.";
  const path = resolve(cwd, program);
  if (!existsSync(path)) return `was not found at ${oneLine(path)}. Check the path.`;
  return isFolder(path) ? "is a folder. Name the file to run." : "is not executable. Run chmod +x on it.";
}

/** The system gives the same ENOENT for a missing program, interpreter or working directory; this tells them apart. */
export function startError(cause: unknown, program: string, cwd: string, PATH: string | undefined): AdversarialError {
  const subject = `The program "${oneLine(program)}"`;
  const errno = errnoOf(cause);
  if (!isFolder(cwd)) {
    const problem = existsSync(cwd) ? "is not a folder" : "does not exist";
    const message = `${subject} cannot start: its working directory ${oneLine(cwd, 1000)} ${problem}.`;
    return new AdversarialError("invalid-argument", message, { cause });
  }
  if (errno === "E2BIG") {
    const message = `${subject} cannot start: its arguments or environment are too long. Pass long text as input.`;
    return new AdversarialError("too-large", message, { cause });
  }
  const unusable = (errno === "EACCES" || errno === "ENOTDIR") && !findProgram(program, { cwd, env: { PATH } });
  if (errno === "ENOENT" || unusable) {
    return new AdversarialError("program-not-found", `${subject} ${whyNotFound(program, cwd, PATH)}`, { cause });
  }
  return new AdversarialError("io-failed", `${subject} cannot start in ${cwd}: ${messageOf(cause)}`, { cause });
}

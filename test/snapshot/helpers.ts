import { execFileSync } from "node:child_process";
import { chmodSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../helpers/repo.js";

export const FILES = { areas: ["tracked", "untracked", "ignored"] } as const;

/** Each change as "area kind path". */
export const seen = async (snapshot) => (await snapshot.changes()).map((c) => `${c.area} ${c.kind} ${c.path}`);

export const touch = (dir, path) => utimesSync(join(dir, path), new Date(), new Date());

export const mkfifo = (dir, path) => execFileSync("mkfifo", [join(dir, path)]);

export function writeScript(dir, path, body = "exit 0") {
  writeFiles(dir, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(dir, path), 0o755);
}

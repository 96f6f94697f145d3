import { lstat, readdir, readFile, realpath, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, posix } from "node:path";
import { decodeText } from "../../base/text.js";
import { mergeReports, type ReportReader, type TestReport } from "../reports/report.js";

const MAX_REPORT_BYTES = 256 * 1024 * 1024;

/** Regular files only, and no link is followed: the change decides where links lead. */
async function findFiles(cwd: string, pattern: string): Promise<string[]> {
  const picomatch: typeof import("picomatch") = createRequire(import.meta.url)("picomatch");
  const glob = posix.normalize(pattern).replace(/\/$/, "");
  const { base, isGlob } = picomatch.scan(glob);
  const matches = isGlob ? picomatch(glob, { dot: true }) : () => true;
  const root = await realpath(cwd);
  const walk = async (path: string): Promise<string[]> => {
    const stats = await lstat(join(root, path)).catch(() => undefined);
    if (stats?.isFile()) return matches(path) && stats.size <= MAX_REPORT_BYTES ? [join(root, path)] : [];
    const names = stats?.isDirectory() ? await readdir(join(root, path)).catch(() => []) : [];
    const wanted = names.filter((name) => name !== ".git" && name !== "node_modules").sort();
    return (await Promise.all(wanted.map((name) => walk(posix.join(path, name))))).flat();
  };
  const start = join(root, base || ".");
  return (await realpath(start).catch(() => undefined)) === start ? walk(base) : [];
}

async function readEach(cwd: string, glob: string, read: ReportReader) {
  const found: { path: string; report: TestReport }[] = [];
  for (const path of await findFiles(cwd, glob)) {
    const bytes = await readFile(path).catch(() => undefined);
    const report = bytes && read(decodeText(bytes));
    if (report) found.push({ path, report });
  }
  return found;
}

/** Removes reports that are left over or committed. Other files stay, since a wide glob may match a pom.xml. */
export async function removeReports(cwd: string, glob: string, read: ReportReader): Promise<void> {
  for (const { path } of await readEach(cwd, glob, read)) await rm(path, { force: true });
}

export async function readReports(cwd: string, glob: string, read: ReportReader): Promise<TestReport | undefined> {
  return mergeReports((await readEach(cwd, glob, read)).map(({ report }) => report));
}

import { posix } from "node:path";
import { type GitWorkspace, runGit } from "../git/index.js";
import { locateQuote, piecesOf, squeeze } from "./quote.js";
import type { Claim } from "./schemas.js";

const MAX_SEARCHED_FILES = 200;
const MAX_DRAFTS = 20;

/** The change that a judge looked at. */
export interface Subject {
  repo: GitWorkspace;
  base: string;
  commit: string;
  changedPaths: readonly string[];
}

export type CitedClaim = Claim & { unsupported: boolean };

/** Checks each claim against git. A right quote at a wrong line, or in another file, is moved to where it stands. */
export async function checkCitations(claims: readonly Claim[], subject: Subject): Promise<CitedClaim[]> {
  if (!claims.some(({ file, quote }) => file || quote))
    return claims.map((claim) => ({ ...claim, unsupported: false }));
  const { repo, base, commit } = subject;
  const paths = new Set((await Promise.all([repo.listFiles(commit), repo.listFiles(base)])).flat());
  const cited: CitedClaim[] = [];
  for (const claim of claims) cited.push(await cite(claim, subject, paths));
  return cited;
}

async function cite(claim: Claim, subject: Subject, paths: ReadonlySet<string>): Promise<CitedClaim> {
  const file = claim.file && knownPath(claim.file, paths, subject.repo.prefix);
  if (claim.quote && squeeze(claim.quote)) {
    for await (const path of placesToLook(file, claim.quote, subject)) {
      const line = locateQuote(await versionsOf(path, subject), claim.quote, claim.line);
      if (line !== undefined) return { ...claim, file: path, line, unsupported: false };
    }
    const line = file && locateQuote(await draftsOf(file, subject), claim.quote, claim.line);
    return line ? { ...claim, file, line, unsupported: false } : { ...claim, unsupported: true };
  }
  // A bare path cites no code: the fault may be that the file is missing.
  if (!file) return { ...claim, unsupported: Boolean(claim.file && claim.line) };
  const longest = Math.max(...(await versionsOf(file, subject)).map((text) => text.split("\n").length), 0);
  return { ...claim, file, unsupported: (claim.line ?? 0) > longest };
}

/** Reviewers write paths from the project's folder, with a diff's `b/`, or with their checkout in front. */
function knownPath(stated: string, paths: ReadonlySet<string>, prefix: string): string | undefined {
  const path = posix.normalize(stated.trim().replace(/:\d+(-\d+)?$/, ""));
  const tails = path.startsWith("/") ? path.split("/").map((_, index, parts) => parts.slice(index).join("/")) : [];
  const known = [path, prefix + path, path.replace(/^[ab]\//, ""), ...tails].find((name) => paths.has(name));
  if (known) return known;
  const endingSo = [...paths].filter((name) => name.endsWith(`/${path}`));
  return endingSo.length === 1 ? endingSo[0] : undefined;
}

async function versionsOf(path: string, { repo, base, commit }: Subject): Promise<string[]> {
  const versions = await Promise.all([repo.readFile(commit, path), repo.readFile(base, path)]);
  return versions.flatMap((bytes) => (bytes ? [bytes.toString()] : []));
}

/** The file as earlier commits of the change had it: a verifier may quote a line that the fix took out. */
async function draftsOf(path: string, { repo, base, commit }: Subject): Promise<string[]> {
  const { stdout } = await runGit(repo.root, ["rev-list", `--max-count=${MAX_DRAFTS}`, `${base}..${commit}`, "--"]);
  const drafts = await Promise.all((stdout.toString().match(/\w+/g) ?? []).map((draft) => repo.readFile(draft, path)));
  return drafts.flatMap((bytes) => (bytes ? [bytes.toString()] : []));
}

async function* placesToLook(file: string | undefined, quote: string, subject: Subject): AsyncGenerator<string> {
  if (file) yield file;
  yield* subject.changedPaths.slice(0, MAX_SEARCHED_FILES);
  const words =
    piecesOf(quote)
      .join(" ")
      .match(/\w{3,80}/g) ?? [];
  const patterns = words.slice(0, 8).flatMap((word) => ["-e", word]);
  if (patterns.length === 0) return;
  const args = ["grep", "-lzIF", "--full-name", "--all-match", ...patterns, subject.base, "--"];
  const { stdout } = await runGit(subject.repo.root, args, { exitCodes: [0, 1] });
  const hits = stdout.toString().split("\0").filter(Boolean).slice(0, MAX_SEARCHED_FILES);
  yield* hits.map((hit) => hit.slice(subject.base.length + 1));
}

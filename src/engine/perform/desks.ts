import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isAdversarialError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import { isInstructionFile } from "../../gates/index.js";
import { type Checkout, writeInside } from "../../git/index.js";
import { Snapshot } from "../../snapshot/index.js";
import type { Revision } from "../events.js";
import { branchOf, slugOf } from "../names.js";
import type { CallRequest } from "../replay/request.js";
import { checkoutsIn } from "../workbench/checkouts.js";
import { DIFF_FILE, needsDiffFile, reproductionsFor } from "./prompt.js";
import { setupAt } from "./setup.js";
import { gitFor, type Site } from "./site.js";

/** Where a worker works during a call. */
export interface Desk {
  cwd: string;
  /** Makes it as the call's commit has it, before each attempt. */
  clear(): Promise<void>;
  /** The paths that the worker changed and must not have. */
  trespasses(): Promise<string[]>;
  /** After an attempt that gave no reply. */
  abandon(): Promise<void>;
  /** After the reply: a writer's new commit. */
  finish(): Promise<Revision | undefined>;
}

export interface DeskJob {
  request: CallRequest<"role">;
  site: Site;
  signal: AbortSignal;
  patch: string;
  /** Old and new names of what the change touches. */
  touched: string[];
}

export const writerOf = (flowId: string): string => (flowId ? `of-${slugOf(flowId).replace(".", "_")}` : "main");

function readingDesk(cwd: string, root: string, reset: () => Promise<void>): Desk {
  let before: Snapshot | undefined;
  return {
    cwd,
    async clear() {
      await reset();
      // What git ignores, such as a cache from running the tests, is no edit and is gone with the next reset.
      before = await Snapshot.take(root, { areas: ["tracked", "untracked", "head"] });
    },
    trespasses: async () => ((await before?.changes()) ?? []).map(({ path }) => path),
    abandon: async () => {},
    finish: async () => undefined,
  };
}

export async function atReadersDesk<T>(job: DeskJob, work: (desk: Desk) => Promise<T>): Promise<T> {
  if (!job.site.git) return inEmptyFolder(job.site, work);
  const { bench, base, head } = gitFor(job.request, job.site);
  return bench.checkouts.use("reader", {}, (checkout) => {
    const reset = async () => {
      await checkout.reset(head.commit);
      // A builder must not get to brief its own judges.
      const instructions = job.touched.filter(isInstructionFile);
      if (instructions.length > 0) await checkout.workspace.restore(base.commit, instructions);
      if (needsDiffFile(job.patch)) await writeInside(checkout.cwd, DIFF_FILE, job.patch);
    };
    return work(readingDesk(checkout.cwd, checkout.dir, reset));
  });
}

async function inEmptyFolder<T>(site: Site, work: (desk: Desk) => Promise<T>): Promise<T> {
  mkdirSync(checkoutsIn(site.dir), { recursive: true });
  const dir = mkdtempSync(join(checkoutsIn(site.dir), "reader-"));
  const remove = () => rmSync(dir, { recursive: true, force: true });
  const reset = async () => {
    remove();
    mkdirSync(dir);
  };
  return work(readingDesk(dir, dir, reset)).finally(remove);
}

export function atWritersDesk<T>(job: DeskJob, work: (desk: Desk) => Promise<T>): Promise<T> {
  const { request, site, signal } = job;
  const { bench, base, head } = gitFor(request, site);
  const ref = bench.branchRef(request.flow.id);
  const tests = reproductionsFor(request.findings);
  const lent = [...tests.map(({ path }) => path), ...(needsDiffFile(job.patch) ? [bench.repo.prefix + DIFF_FILE] : [])];
  const takeBack = async (checkout: Checkout) =>
    lent.length > 0 ? checkout.workspace.restore(head.commit, lent) : undefined;
  const setup = (cwd: string) =>
    setupAt(
      head.commit,
      site,
      signal,
    )(cwd).catch((error) => {
      // The change broke the setup, and this writer may be here to mend it.
      if (!isAdversarialError(error, "setup-failed") || head.commit === base.commit) throw error;
    });

  return bench.checkouts.use("writer", { owner: writerOf(request.flow.id), setup }, (checkout) =>
    work({
      cwd: checkout.cwd,
      async clear() {
        bench.refs.lend(ref);
        await checkout.reset(head.commit, { branch: branchOf(site.start.runId, request.flow.id) });
        for (const { path, content } of tests) await writeInside(checkout.dir, path, content);
        if (needsDiffFile(job.patch)) await writeInside(checkout.cwd, DIFF_FILE, job.patch);
        bench.saved.delete(checkout);
      },
      trespasses: async () => [],
      async abandon() {
        await bench.setAside(checkout, [head]);
        await bench.refs.set(ref, head.commit);
      },
      async finish() {
        await takeBack(checkout);
        const revision = await commitWork(job, checkout, head);
        await bench.refs.set(ref, revision.commit);
        bench.saved.add(checkout);
        return revision;
      },
    }).catch(async (error) => {
      // If this fails too, closing the workbench tries again.
      if (!(await bench.guard.isTripped())) await bench.setAside(checkout, [head]).catch(() => {});
      throw error;
    }),
  );
}

/** The writer's own commits are kept if they follow from where it started. The files as it left them are what counts. */
async function commitWork({ request, site }: DeskJob, checkout: Checkout, start: Revision): Promise<Revision> {
  const { bench, target } = gitFor(request, site);
  const { repo } = bench;
  const work = await checkout.work();
  if (!work) return start;
  const own =
    work.head !== start.commit && work.head && (await repo.isAncestor(start.commit, work.head)) ? work.head : undefined;
  const tip = own && (await target?.tip());
  if (own && tip && (await repo.isAncestor(own, tip))) {
    const message = `The commit ${own.slice(0, 12)} that "${request.call}" ended on is on ${target?.branch} already. This run did not land it.`;
    site.emit({ type: "warning", message });
  }
  const parent = own ? { commit: own, tree: await repo.treeOf(own) } : start;
  if (work.tree === parent.tree) return parent;
  const message = `${oneLine(request.call)} (${oneLine(request.name)})\n\nAdversarial-Run: ${site.start.runId}`;
  return { commit: await repo.createCommit({ tree: work.tree, parents: [parent.commit], message }), tree: work.tree };
}

// A whole skill: one role with its own persona, one gate of its own, and a flow.
// Run it in a repository: adversarial-kit run ./mend-links.ts --provider-config providers.yaml
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type GateContext, Pipeline, role, scopeGate } from "adversarial-kit";
import { z } from "zod";

const CODE = /```[\s\S]*?```|`[^`\n]*`/g;
const RELATIVE_LINK = /\]\((?![a-z]+:|[#/])([^)#?\s]+)/gi;

async function linksResolve({ repo, commit }: GateContext) {
  const broken: string[] = [];
  for (const page of await repo.listFiles(commit)) {
    if (!page.endsWith(".md")) continue;
    const prose = String(await repo.readFile(commit, page)).replace(CODE, "");
    for (const [, target = ""] of prose.matchAll(RELATIVE_LINK)) {
      if (!existsSync(join(repo.root, dirname(page), target.replaceAll("%20", " ")))) broken.push(`${page}: ${target}`);
    }
  }
  return { passed: broken.length === 0, summary: `Broken links: ${broken.length}`, details: broken.join("\n") };
}

const dev = role({
  persona: new URL("link-mender.md", import.meta.url),
  writes: true,
  prompt: (problems: string, { fence }) => `Mend what this check found.\n\n${fence("check", problems)}`,
});

export default Pipeline.define("mend-links", { input: z.object({ maxLoops: z.int().min(1).default(3) }) })
  .roles({ dev })
  .gates({ scope: scopeGate({ allow: ["**/*.md"] }), links: linksResolve })
  .artifacts({ report: z.string() })
  .flow(async ({ roles, gates, artifacts, approve, reject }, { maxLoops }) => {
    for (let round = 0; ; round++) {
      const red = (await gates(`gates-${round}`)).results.find(({ passed }) => !passed);
      if (!red) return approve({ rounds: round }, { message: "Mend broken links" });
      await artifacts.report(`problems-${round}.txt`, red.details);
      if (round === maxLoops) return reject(red.summary, { rounds: round });
      await roles.dev(`mend-${round + 1}`, red.details);
    }
  });

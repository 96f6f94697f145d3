// The six primitives with no pipeline, in a repository of their own. The worker is scripted: no model is called.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GitWorkspace, JsonExtractor, ProviderRegistry, Runner, Snapshot, Verifier } from "adversarial-kit";
import { z } from "zod";

const providers = ProviderRegistry.from({
  roles: {
    async dev(_prompt, { cwd }) {
      await writeFile(join(cwd, "sum.mjs"), "console.log(2 + 3);\n");
      await writeFile(join(cwd, "notes.txt"), "A file that the reply leaves out.\n");
      return "All done! Here is my report: {files: ['sum.mjs'],}";
    },
  },
});

const dir = await mkdtemp(join(tmpdir(), "primitives-"));
try {
  const repo = await GitWorkspace.init(dir);
  await writeFile(join(dir, "README.md"), "# Sums\n");
  await repo.commit("Start");

  const before = await Snapshot.take(dir);
  const reply = await providers.call("dev", "Write sum.mjs, which prints 2 + 3.", { cwd: dir, writes: true });
  console.log(`ProviderRegistry: the scripted worker said: ${reply.text}`);

  const report = new JsonExtractor(z.object({ files: z.array(z.string()) })).extract(reply.text);
  const claimed = report.ok ? report.value.files : [];
  console.log(`JsonExtractor: it claims ${claimed.join(", ")}`);

  const changed = (await before.changes()).map(({ path }) => path);
  console.log(`Snapshot: it changed ${changed.join(", ")}`);

  const { stdout } = await new Runner().run([process.execPath, "sum.mjs"], { cwd: dir, timeoutMs: 30_000 });
  console.log(`Runner: sum.mjs prints ${stdout.trim()}`);

  const answer = (passed: boolean, reasoning: string) => ({ passed, score: Number(passed), reasoning });
  const verdict = await new Verifier<string[]>({
    checks: [
      { id: "works", verify: () => answer(stdout.trim() === "5", "It must print 5.") },
      {
        id: "honest",
        verify: (paths) =>
          answer(
            paths.every((path) => claimed.includes(path)),
            "It must report each file.",
          ),
      },
    ],
  }).verify(changed);
  console.log(`Verifier: ${verdict.passed ? "passed" : "failed"}. ${verdict.issues.join(" ")}`);

  await repo.commit(verdict.passed ? "Add sum.mjs" : "Keep the rejected work");
  const { files } = await repo.diff("HEAD~1", "HEAD");
  console.log(`GitWorkspace: committed ${files.map(({ path }) => path).join(", ")}`);
} finally {
  await rm(dir, { recursive: true, force: true });
}

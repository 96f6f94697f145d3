import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ProviderRegistry, plainText, runPipeline } from "adversarial-kit";
import { answerOf, toText } from "./answer.js";
import { research } from "./pipeline.js";

const USAGE = 'Usage: tsx examples/research/main.ts "question" [--docs DIR] [--provider-config FILE] [--json]';
const EXIT_CODES = { approved: 0, failed: 1, rejected: 3, paused: 75 };

async function providersIn(file: string): Promise<ProviderRegistry> {
  const providers = await ProviderRegistry.load(file);
  if (providers.roles.some((name) => ["researcher", "analyst", "summarizer", "review"].includes(name)))
    return providers;
  throw new Error(`${file} fills none of the roles researcher, analyst, summarizer and review.`);
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      docs: { type: "string", default: fileURLToPath(new URL("../../docs", import.meta.url)) },
      "provider-config": { type: "string" },
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const question = positionals.join(" ").trim();
  if (!question) throw new Error(`Give a question.\n${USAGE}`);
  const docs = resolve(values.docs);
  if (!statSync(docs, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${docs} is not a folder.`);
  const providers = values["provider-config"] ? await providersIn(values["provider-config"]) : undefined;

  // Outside a repository, each agent works in an empty folder and sees only its prompt.
  const result = await runPipeline(research, { question, docs }, { cwd: tmpdir(), providers });
  if (result.output) {
    const answer = answerOf(question, result.output);
    console.log(values.json ? JSON.stringify(answer, null, 2) : toText(answer));
  } else console.error(plainText(result.reason));
  return EXIT_CODES[result.status];
}

process.exitCode = await main().catch((error) => {
  console.error(plainText(error instanceof Error ? error.message : String(error)));
  return 2;
});

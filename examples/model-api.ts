// A model behind a chat-completions API as a function provider. It reviews the uncommitted work in the current
// repository, or what was committed since the revision that is given as an argument.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { AdversarialError, type ProviderFunction, runPipeline } from "adversarial-kit";
import { codeReview } from "adversarial-kit/skills";
import { z } from "zod";

const Completion = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.string() }), finish_reason: z.string().nullish() })),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

const { MODEL_API_URL: url, MODEL_API_KEY: key, MODEL_NAME: model } = process.env;
if (!url || !URL.canParse(url) || !key || !model) {
  console.error("Set MODEL_API_URL (the whole URL, up to /chat/completions), MODEL_API_KEY and MODEL_NAME.");
  process.exit(2);
}

// The model has no tools, so it suits roles that can answer from the prompt alone.
const ask: ProviderFunction = async (prompt, { signal }) => {
  const response = await fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify({ model, messages: [{ role: "user", content: prompt }] }),
    signal,
  });
  if (!response.ok) {
    // The status decides whether the call is retried, waits or moves on. Some servers echo the key in the body.
    const body = (await response.text()).replaceAll(key, "[key]").slice(0, 500);
    throw Object.assign(new Error(`HTTP ${response.status}: ${body}`), { status: response.status });
  }
  const { choices, usage } = Completion.parse(await response.json());
  const [choice] = choices;
  if (!choice || choice.finish_reason === "length") throw new Error("The reply is missing or was cut short.");
  return {
    text: choice.message.content,
    usage: { inputTokens: usage?.prompt_tokens, outputTokens: usage?.completion_tokens },
  };
};

try {
  const providers = { roles: { review: { fn: ask, model } } };
  const result = await runPipeline(codeReview, { base: process.argv[2], failOn: "major" }, { providers });
  const report = await readFile(join(result.dir, "artifacts", "review.md"), "utf8").catch(() => undefined);
  console.log(report ?? result.output?.summary ?? result.reason);
  process.exitCode = { approved: 0, failed: 1, rejected: 3, paused: 75 }[result.status];
} catch (error) {
  if (!(error instanceof AdversarialError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}

import { role, template } from "adversarial-kit";
import { config } from "./config.js";
import type { Evidence } from "./extractive/analysis.js";
import { Analysis, Research, Summary } from "./messages.js";
import { type Query, search } from "./search.js";

const task = template("{{task}}\n\n{{question}}\n\n{{material}}");

/** The documents, or as many of their passages as fit, the best matches first. */
async function passagesFor(query: Query): Promise<string> {
  let room: number = config.search.maxPromptLength;
  const shown: string[] = [];
  for (const passage of await search(query)) {
    const entry = JSON.stringify(passage, ["source", "section", "text"]);
    if (entry.length > room) continue;
    room -= entry.length;
    shown.push(entry);
  }
  return shown.join("\n");
}

// Each is optional: with no provider its call gives `null`, and code does the job.
export const roles = {
  researcher: role({
    persona: "researcher",
    output: Research,
    optional: true,
    defaultsTo: "review",
    prompt: async (query: Query, { fence }) =>
      task({
        task: `Find up to ${config.search.maxFindings} passages that bear on this question. Quote from a passage's "text" only.`,
        question: fence("question", query.question),
        material: fence("passages", await passagesFor(query)),
      }),
  }),
  analyst: role({
    persona: "analyst",
    output: Analysis,
    optional: true,
    defaultsTo: "researcher",
    prompt: ({ question, findings }: Evidence, { fence }) =>
      task({
        task: "Weigh these findings. State each key point and each risk in one sentence.",
        question: fence("question", question),
        material: fence("findings", findings),
      }),
  }),
  summarizer: role({
    persona: "summarizer",
    output: Summary,
    optional: true,
    defaultsTo: "researcher",
    prompt: ({ question, ...material }: Evidence & { analysis: Analysis }, { fence }) =>
      task({
        task: 'Answer this question. Open with "Yes.", "No." or "It depends." for the stances yes, no and mixed, and with none of them for neutral. Cite like this: [1].',
        question: fence("question", question),
        material: fence("findings and analysis", material),
      }),
  }),
};

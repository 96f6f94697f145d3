import { Pipeline, step, Verifier } from "adversarial-kit";
import { z } from "zod";
import { checkCoverage } from "./checks/coverage.js";
import { checkQuotations } from "./checks/quotations.js";
import { config } from "./config.js";
import { weighWords } from "./extractive/analysis.js";
import { findPassages } from "./extractive/research.js";
import { quotePoints } from "./extractive/summary.js";
import { type Envelope, message } from "./messages.js";
import { roles } from "./roles.js";

const Query = z.object({ question: z.string().trim().min(1).max(10_000), docs: z.string() });

const byWhom = (reply: object | null): Envelope["by"] => (reply ? "model" : "code");
const statusOf = (items: unknown[]): Envelope["status"] => (items.length > 0 ? "ok" : "empty");

/** Four agents in a row. Each of the first three is a model if a provider fills its role, and code if none does. */
export const research = Pipeline.define("research", { input: Query })
  .roles(roles)
  .steps({
    findPassages: step({ run: findPassages }),
    weighWords: step({ run: weighWords }),
    quotePoints: step({ run: quotePoints }),
    checkCoverage: step({ run: checkCoverage }),
    checkQuotations: step({ run: checkQuotations }),
    // The clock is read in a step, so that a resumed run keeps its trace.
    stamp: step({ run: (head: Omit<Envelope, "timestamp">) => ({ ...head, timestamp: new Date().toISOString() }) }),
  })
  .stage("research", {
    async run({ roles, steps }, _needs, query) {
      const reply = await roles.researcher("researcher", query);
      const found = reply ?? (await steps.findPassages("search", query));
      const findings = found.findings.map((finding, index) => ({ id: index + 1, ...finding }));
      const sources = [...new Set(findings.map(({ source }) => source))];
      const confidence = findings.length > 0 ? found.confidence : config.confidence.nothingFound;
      const head = { agent: "research", by: byWhom(reply), status: statusOf(findings), confidence } as const;
      return message(await steps.stamp("research", head), { findings, sources });
    },
  })
  .stage("analysis", {
    needs: ["research"],
    async run({ roles, steps }, { research }, { question }) {
      const evidence = { question, findings: research.content.findings };
      // A model that is given nothing could only invent.
      const reply = research.status === "ok" ? await roles.analyst("analyst", evidence) : null;
      const analysis = reply ?? (await steps.weighWords("weigh", evidence));
      const confidence = Math.min(analysis.confidence, research.confidence);
      const head = { agent: "analysis", by: byWhom(reply), status: statusOf(analysis.keyPoints), confidence } as const;
      return message(await steps.stamp("analysis", head), analysis);
    },
  })
  .stage("summary", {
    needs: ["research", "analysis"],
    async run({ roles, steps }, { research, analysis }, { question }) {
      const material = { question, findings: research.content.findings, analysis: analysis.content };
      const reply = analysis.status === "ok" ? await roles.summarizer("summarizer", material) : null;
      const summary = reply ?? (await steps.quotePoints("quote", analysis.content));
      const confidence = Math.min(summary.confidence, analysis.confidence);
      const head = { agent: "summary", by: byWhom(reply), status: analysis.status, confidence } as const;
      return message(await steps.stamp("summary", head), summary);
    },
  })
  .stage("verification", {
    needs: ["research", "analysis", "summary"],
    async run({ steps }, { research, analysis, summary: { content: summary } }, { docs }) {
      const { findings } = research.content;
      const checks = [
        { id: "coverage", answer: steps.checkCoverage("coverage", { analysis: analysis.content, summary }) },
        { id: "quotations", answer: steps.checkQuotations("quotations", { docs, findings, summary }) },
      ];
      const report = await Verifier.tally(checks, config.verification.tally);
      const status = report.passed ? "ok" : "failed";
      const head = { agent: "verification", by: "code", status, confidence: report.confidence } as const;
      return message(await steps.stamp("verification", head), report);
    },
  })
  .plan(({ approve, reject }, stages) => {
    const { passed, issues } = stages.verification.content;
    return passed ? approve(stages) : reject(issues.join(" "), stages);
  });

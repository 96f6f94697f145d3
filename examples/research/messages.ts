import { z } from "zod";
import { config } from "./config.js";

const text = z.string().trim().min(1);
const share = z.number().min(0).max(1);
const confidence = share.default(config.confidence.unstated);

const Quotation = z.object({
  source: text.describe("The document's path"),
  section: z.string().nullish().describe("Where in the document it stands"),
  quote: text.describe("One passage, copied exactly"),
});

export const Research = z.object({ findings: z.array(Quotation), confidence });
export type Research = z.output<typeof Research>;

export const Finding = Quotation.extend({ id: z.int() });
export type Finding = z.output<typeof Finding>;

const Point = z.object({ finding: z.int().describe("The id of the finding that shows it"), text });
export type Point = z.output<typeof Point>;

export const Analysis = z.object({
  keyPoints: z.array(Point).describe("The most important first"),
  stance: z.enum(["yes", "no", "mixed", "neutral"]),
  risks: z.array(Point),
  confidence,
});
export type Analysis = z.output<typeof Analysis>;

export const Summary = z.object({ narrative: text, highlights: z.array(text), confidence });
export type Summary = z.output<typeof Summary>;

const Envelope = z.object({
  agent: z.enum(["research", "analysis", "summary", "verification"]),
  by: z.enum(["code", "model"]),
  timestamp: z.iso.datetime(),
  confidence: share,
  /** `empty`: there was nothing relevant to work on. */
  status: z.enum(["ok", "empty", "failed"]),
});
export type Envelope = z.output<typeof Envelope>;

/** What one agent hands to the next. */
export type Message<Content> = Envelope & { content: Content };

/** The content was validated where it was made: as a role's output, or by the step that gave it. */
export function message<Content>(envelope: Envelope, content: Content): Message<Content> {
  return { ...Envelope.parse(envelope), content };
}

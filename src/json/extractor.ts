import { AdversarialError } from "../base/errors.js";
import { describeIssues, type Schema, validate } from "../base/schema.js";
import type { Extraction } from "./extraction.js";

export interface JsonExtractorOptions {
  /** The longest reply that is read, in characters. Default: 16,777,216. */
  maxLength?: number;
}

/** Finds the JSON answer in a model's reply, or says why there is none. */
export class JsonExtractor<T = unknown> {
  readonly #schema: Schema<unknown, T> | undefined;
  readonly #maxLength: number;

  constructor(schema?: Schema<unknown, T>, options: JsonExtractorOptions = {}) {
    this.#schema = schema;
    this.#maxLength = options.maxLength ?? 2 ** 24;
  }

  extract(text: string): Extraction<T> {
    const found = this.#read(text);
    if (!found.ok || !this.#schema) return found;
    const result = this.#schema["~standard"].validate(found.value);
    if (result instanceof Promise) throw new AdversarialError("invalid-argument", "Use extractAsync for this schema.");
    if (result.issues) return { ok: false, reason: "invalid", message: describeIssues(result.issues) };
    return { ...found, value: result.value };
  }

  async extractAsync(text: string): Promise<Extraction<T>> {
    const found = this.#read(text);
    if (!found.ok || !this.#schema) return found;
    const result = await validate(this.#schema, found.value);
    return result.ok ? { ...result, repairs: [] } : { ...result, reason: "invalid" };
  }

  #read(text: string): Extraction<T> {
    if (text.length > this.#maxLength) return { ok: false, reason: "too-large", message: "The reply is too long." };
    const start = text.search(/[{[]/);
    if (start < 0) return { ok: false, reason: "none", message: "The reply holds no JSON." };
    try {
      const end = Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1;
      return { ok: true, value: JSON.parse(text.slice(start, end)), repairs: [] };
    } catch {
      return { ok: false, reason: "invalid", message: "The reply's JSON is malformed." };
    }
  }
}

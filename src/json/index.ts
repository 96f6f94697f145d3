export type { Extraction, ExtractionFailure } from "./extraction.js";
export { JsonExtractor, type JsonExtractorOptions } from "./extractor.js";

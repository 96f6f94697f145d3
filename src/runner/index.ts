export { cleanEnvironment } from "./environment.js";
export { findProgram } from "./find-program.js";
export { Runner } from "./runner.js";
export { splitWords } from "./split-words.js";
export type { ProcessOptions, ProcessResult, RunnerOptions } from "./types.js";

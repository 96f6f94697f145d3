export { codeLoop } from "./code-loop/code-loop.js";
export type { CodeLoopInput } from "./code-loop/input.js";

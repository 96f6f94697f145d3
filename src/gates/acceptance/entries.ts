import { createRequire } from "node:module";
import { type Block, specError } from "./blocks.js";

/** One `key: value` of a check. A single value is a list of one. */
export interface Entry {
  key: string;
  values: string[];
  line: number;
}

const QUOTE_IT = "Put the value in single quotes.";

/** Reads a block's YAML as a list of checks, refusing whatever YAML would silently take away from a value. */
export function readEntries(block: Block): Entry[][] {
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  const text = block.text.replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "  "));
  const lineAt = (offset = 0) => block.line + text.slice(0, offset).split("\n").length - 1;
  const lineOf = (node: unknown) => lineAt(yaml.isNode(node) ? node.range?.[0] : 0);
  const document = yaml.parseDocument(text, { schema: "failsafe", prettyErrors: false });
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const advice =
      error.code === "DUPLICATE_KEY"
        ? 'Start each check with "- ".'
        : `Check the indentation, or ${QUOTE_IT.toLowerCase()}`;
    throw specError(lineAt(error.pos[0]), `the acceptance block is not valid YAML (${error.message}). ${advice}`);
  }

  const readValue = (node: unknown, key: string, line: number): string => {
    if (!yaml.isScalar(node) || node.tag || node.anchor) {
      throw specError(line, `YAML gives the value of "${key}" a special meaning. ${QUOTE_IT}`);
    }
    const value = String(node.value ?? "");
    if (!value.trim()) throw specError(line, `"${key}" has no value. If it starts with #, put it in single quotes.`);
    if (/[^\P{Cc}\n\t]/u.test(value))
      throw specError(line, `double quotes turn a backslash into an escape. ${QUOTE_IT}`);
    if (node.type !== "PLAIN") return value.replace(/\n+$/, "");
    if (/^[“”‘’]/.test(value)) throw specError(line, `"${key}" has curly quotes. Use straight ones.`);
    if (node.comment && /contain|match/i.test(key) && /^[ \t]+#/.test(text.slice(node.range?.[1]))) {
      throw specError(line, `" #" starts a comment and cuts the value of "${key}" short. ${QUOTE_IT}`);
    }
    return value;
  };

  const readCheck = (node: unknown): Entry[] => {
    if (!yaml.isMap(node)) throw specError(lineOf(node), 'a check is a key and a value, such as "- run: npm test".');
    return node.items.map((pair) => {
      const [key, line] = [String(pair.key), lineOf(pair.key)];
      if (yaml.isSeq(pair.value) && pair.value.flow && /^(run|command|cmd)$|match/i.test(key)) {
        throw specError(line, `YAML reads the brackets in "${key}" as a list. ${QUOTE_IT}`);
      }
      const items = yaml.isSeq(pair.value) ? pair.value.items : [pair.value];
      if (items.length === 0) throw specError(line, `"${key}" has no value.`);
      return { key, line, values: items.map((item) => readValue(item, key, line)) };
    });
  };

  let root: unknown = document.contents;
  const [only, second] = yaml.isMap(root) ? root.items : [];
  if (only && !second && /^(acceptance|checks)$/i.test(String(only.key))) root = only.value;
  const checks = yaml.isSeq(root) ? root.items : root ? [root] : [];
  if (checks.length === 0) throw specError(block.line - 1, "the acceptance block is empty. Add a check, or remove it.");
  return checks.map(readCheck);
}

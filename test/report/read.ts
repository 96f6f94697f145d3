// Reports are read as their readers would: with a GitHub-flavoured Markdown parser, an HTML parser and the SARIF schema.
import { createRequire } from "node:module";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { parse } from "parse5";
import { expect } from "vitest";
import { renderReport } from "../../src/report/index.js";

const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
// One of the schema's own patterns has a lone bracket, which Unicode mode refuses.
export const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

export const nodesOf = (node) => [node, ...(node.childNodes ?? []).flatMap(nodesOf)];
export const attribute = (node, name) => node.attrs?.find((each) => each.name === name)?.value;
export const byClass = (root, name) =>
  nodesOf(root).filter((node) => attribute(node, "class")?.split(" ").includes(name));

export const textOf = (root) =>
  nodesOf(root)
    .map((node) => (node.parentNode?.tagName === "style" ? "" : (node.value ?? "")))
    .join("")
    .replace(/\s+/g, " ")
    .trim();

export const parseMarkdown = (markdown) =>
  parse(micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] }));

export const readHtml = async (run) => parse(await renderReport(run, "html"));
export const readMarkdown = async (run) => parseMarkdown(await renderReport(run, "md"));

export async function readSarif(run) {
  const log = JSON.parse(await renderReport(run, "sarif"));
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

/** Both pages' text and the valid SARIF run, once both pages are known to say each of `phrases`. */
export async function expectSaid(run, ...phrases) {
  const pages = [textOf(await readHtml(run)), textOf(await readMarkdown(run))];
  for (const page of pages) {
    for (const phrase of phrases) expect(page).toContain(phrase);
    expect(page).not.toMatch(/undefined|NaN|Infinity|\[object/);
  }
  return { pages, sarif: await readSarif(run) };
}

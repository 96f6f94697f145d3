import { expect, test } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { finding, hugeRun, journal, runSaying } from "./journal.js";

const huge = hugeRun();

test("Markdown fits a comment, keeps something of every section, and counts what it left out", async () => {
  const markdown = await renderReport(huge, "md");
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
  expect(Buffer.byteLength(markdown)).toBeGreaterThan(50_000);
  for (const kept of ["Deep in the file", "2 failed", "Mind the gap"]) expect(markdown).toContain(kept);
  const [, findings, calls] = /Left out to fit a comment:\*\* (\d+) findings, the details of .* ([\d,]+) calls/.exec(
    markdown,
  );
  expect(markdown.match(/^\*\*major/gm).length + Number(findings)).toBe(700);
  expect(markdown.match(/\| done \|/g).length + Number(calls.replace(",", ""))).toBe(10_000);
});

test.each(["`", "語", "@|"])("Markdown fits a comment when every text is a flood of %s", async (piece) => {
  expect(Buffer.byteLength(await renderReport(runSaying(piece.repeat(70_000)), "md"))).toBeLessThanOrEqual(60_000);
});

test("HTML is bounded, keeps what went wrong and the lines of findings, and counts what it cut", async () => {
  const page = await renderReport(huge, "html");
  expect(page.length).toBeLessThan(1_500_000);
  const kept = ["Overloaded", "step-9999", "const value90000 = 0;"];
  const cut = [
    "10,000 calls; 300 are shown",
    "200 more findings",
    "101 more files",
    "9,597 more lines",
    "99,600 more characters",
  ];
  expect([...kept, ...cut].filter((words) => !page.includes(words))).toEqual([]);
  const skipped = [...page.matchAll(/([\d,]+) more calls? not/g)].map(([, n]) => Number(n.replace(",", "")));
  expect(skipped.reduce((a, b) => a + b)).toBe(9700);
});

test("SARIF holds as many results as GitHub shows, the gravest first, and says so", async () => {
  const findings = [...Array(5000).fill(finding({ severity: "nit" })), finding({ severity: "blocker" })];
  const { runs } = JSON.parse(await renderReport(journal().role("review").end({ findings }).stored(), "sarif"));
  expect([runs[0].results.length, runs[0].results[0].ruleId]).toEqual([5000, "finding/blocker"]);
  expect(runs[0].invocations[0].toolExecutionNotifications[0].message.text).toMatch(/^1 finding or hold did not fit/);
});

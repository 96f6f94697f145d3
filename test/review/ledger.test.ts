import { expect, test } from "vitest";
import { Ledger } from "../../src/review/index.js";

const claim = (more = {}) => ({ severity: "major", summary: "Wrong", raisedBy: [], unsupported: false, ...more });
const on = (tree, role = "review") => ({ call: "call", role, tree, known: ["A", "B", "F1"] });
const said = (...results) => ({ results: results.map(([id, status]) => ({ id, status })) });
const statuses = (ledger) => ledger.list().map(({ status }) => status);

function ledgerWith(...claims) {
  const ledger = new Ledger("major");
  ledger.raise(claims, on("t0"));
  return ledger;
}

test("a finding keeps its reviewer's id unless that clashes, and reproductions get paths of their own", () => {
  const repro = { path: "a.b/x_test.go", content: "" };
  const findings = ledgerWith(claim({ repro }), claim({ id: "F1", repro }), claim({ id: "F1" })).list();
  expect(findings.map(({ id }) => id)).toEqual(["F2", "F1", "F3"]);
  expect(findings.map((finding) => finding.repro?.path)).toEqual(["a.b/x_test.go", "a.b/x_2_test.go", undefined]);
});

test("a finding is resolved only on a tree in which it was not found open", () => {
  const ledger = ledgerWith(claim({ id: "A" }), claim({ id: "B" }));
  ledger.verify(said(["A", "resolved"]), on("t0"));
  ledger.verify(said(["A", "open"]), on("t1"));
  ledger.leave("t1");
  ledger.verify(said(["A", "resolved"], ["B", "resolved"]), on("t1"));
  expect(statuses(ledger)).toEqual(["open", "open"]);
  ledger.verify(said(["A", "resolved"]), on("t2"));
  ledger.verify(said(["B", "resolved"]), on("t2"));
  expect(statuses(ledger)).toEqual(["resolved", "resolved"]);
});

test("where judges disagree, the finding stays", () => {
  const ledger = ledgerWith(claim({ id: "A" }));
  ledger.verify(said(["A", "open"], ["A", "withdrawn"]), on("t1"));
  const decisions = ["overturn", "uphold"].map((outcome) => ({ id: "A", outcome }));
  ledger.rule({ verdict: "APPROVE", decisions }, on("t1"));
  expect(statuses(ledger)).toEqual(["open"]);
});

test("only the arbiter can close an unsupported finding, or one whose reproduction fails", () => {
  const ledger = ledgerWith(claim({ id: "A", unsupported: true }), claim({ id: "B" }));
  ledger.reproduced("B", { outcome: "failed", details: "" }, "call");
  ledger.reproduced("B", { outcome: "not-run", details: "" }, "call");
  ledger.verify(said(["A", "withdrawn"], ["B", "withdrawn"]), on("t1"));
  expect(statuses(ledger)).toEqual(["open", "open"]);
  ledger.rule({ verdict: "APPROVE", decisions: ["A", "B"].map((id) => ({ id, outcome: "overturn" })) }, on("t1"));
  expect(statuses(ledger)).toEqual(["overturned", "overturned"]);
});

test("a fresh review replaces a role's own findings, and only on a new tree", () => {
  const ledger = ledgerWith(claim());
  ledger.supersede(on("t0"));
  ledger.supersede(on("t1", "security"));
  expect(statuses(ledger)).toEqual(["open"]);
  ledger.supersede(on("t1"));
  expect(statuses(ledger)).toEqual(["superseded"]);
});

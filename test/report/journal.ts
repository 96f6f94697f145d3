// Made-up journals, for what a real run would take too long to bring about.
import { RunView } from "../../src/engine/index.js";

export const HOUR = 3_600_000;
export const USAGE = { inputTokens: 10, outputTokens: 5, costUsd: 0.25 };
const revision = (digit) => ({ commit: digit.repeat(40), tree: digit.repeat(40) });
export const NEW_HEAD = { head: revision("2") };

export const finding = (fields = {}) => ({
  ...{ id: "F1", severity: "major", summary: "It is wrong", role: "review", flow: "", status: "open", blocks: true },
  ...{ unsupported: false, reproduction: null, raisedBy: [{ provider: "scripted", seat: 0 }] },
  history: [{ call: "review", event: "raised", note: "scripted" }],
  ...fields,
});

export const gate = (fields = {}) => ({
  ...{ name: "test", passed: true, summary: "1 passed", details: "", holds: [], warnings: [], durationMs: 5 },
  ...fields,
});

export const addedFile = (path, lines) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;

export function journal(start = {}) {
  const events = [];
  let now = Date.parse("2030-01-01T00:00:00Z");
  const self = {
    add(type, fields = {}) {
      events.push({ type, runId: "run", at: new Date(now).toISOString(), ...fields });
      return self;
    },
    wait(ms) {
      now += ms;
      return self;
    },
    attempt(call, { ms = 1000, ...fields } = {}) {
      const who = { call, role: "review", seat: 0, provider: "scripted", family: null, ...fields };
      self.add("attempt-started", who).wait(ms);
      return self.add("attempt-finished", { durationMs: ms, usage: USAGE, failure: null, ...who });
    },
    start: (call, kind = "role") => self.add("call-started", { call, kind, name: call }),
    finish: (call, kind = "role", result = {}) => self.add("call-finished", { call, kind, name: call, ...result }),
    role: (call, result, attempt) => self.start(call).attempt(call, attempt).finish(call, "role", result),
    step: (call, kind = "step") => self.start(call, kind).wait(10).finish(call, kind),
    resume: () => self.add("run-resumed", { settings: {} }),
    end(fields = {}) {
      const view = RunView.of(events);
      const endedAt = new Date(now).toISOString();
      const result = {
        ...{ runId: "run", pipeline: view.start.pipeline, status: "rejected", reason: "No.", landed: false },
        ...{ branch: "adversarial/run", commit: "2".repeat(40), base: "1".repeat(40), output: null, pause: null },
        ...{ findings: [], gates: [], holds: [], warnings: [...view.warnings], usage: view.usageAt(endedAt), endedAt },
      };
      return self.add("run-ended", { result: { ...result, ...fields } });
    },
    stored(fields = {}) {
      const { state, result = null } = RunView.of(events);
      return { dir: "", engine: "local", state, result, events, artifacts: [], patch: "", ...fields };
    },
  };
  const origin = { root: "", base: revision("1"), head: revision("1"), target: "main" };
  return self.add("run-started", { pipeline: "loop", cwd: "", origin, settings: {}, ...start });
}

/** A run with `text` wherever a worker or a user has a say. */
export function runSaying(text) {
  const history = ["raised", "confirmed", "kept-open"].map((event) => ({ call: text, event, note: text }));
  const said = { id: text, summary: text, file: text, line: 1, quote: text, evidence: text, role: text, history };
  const cited = { ...said, repro: { path: text, content: text }, raisedBy: [{ provider: text, seat: 0 }] };
  const red = gate({ name: text, passed: false, summary: text, details: text, warnings: [text] });
  return journal({ pipeline: text, input: { spec: text } })
    .role(text, {}, { provider: text, role: text, failure: { kind: "other", message: text } })
    .add("gate-finished", { call: text, result: red })
    .add("outside-changed", { changes: [{ path: text, kind: "added", area: "untracked" }] })
    .add("warning", { message: text })
    .end({
      ...{
        reason: text,
        branch: text,
        output: text,
        gates: [red],
        holds: [{ subject: text, reason: text, path: text }],
      },
      findings: [
        finding(cited),
        finding({ ...cited, file: "a.js", flow: text }),
        finding({ ...said, status: "resolved" }),
      ],
    })
    .stored({
      artifacts: [{ call: text, name: text, path: "", value: { [text]: text } }],
      patch: addedFile("a.js", text.split("\n")) + addedFile(text.replaceAll("\n", " "), ["x"]),
    });
}

/** 10,000 calls, 700 findings and a diff of 100,000 lines. */
export function hugeRun() {
  const run = journal().role("review");
  for (let n = 1; n < 10_000; n++) {
    if (n === 5000) run.role("flaky", {}, { failure: { kind: "transient", message: "Overloaded" } });
    else run.step(`step-${n}`);
  }
  const lines = Array.from({ length: 99_600 }, (_, n) => `const value${n + 1} = 0;`);
  const small = Array.from({ length: 400 }, (_, n) => addedFile(`file-${n}.js`, ["x".repeat(n ? 1 : 100_000)]));
  const findings = Array.from({ length: 700 }, (_, n) =>
    finding({ id: `F${n}`, summary: `Fault ${n} ${"é".repeat(200)}`, evidence: "word ".repeat(500) }),
  );
  findings[0] = finding({ file: "zz.js", line: 90_000, summary: "Deep in the file" });
  return run
    .add("warning", { message: "Mind the gap" })
    .end({ findings, gates: [gate({ passed: false, summary: "2 failed" })] })
    .stored({ patch: small.join("") + addedFile("zz.js", lines) });
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Pipeline } from "adversarial-kit";
import { edit, misbehaving, scripted, tempRepo } from "adversarial-kit/testing";
import { describe, expect, test } from "vitest";
import {
  APPROVE,
  adder,
  callsOf,
  careless,
  objects,
  overturns,
  ROLES,
  RUDE,
  run,
  suite,
  tested,
  verifies,
  versions,
} from "./support.js";

const stillOpen = { status: "rejected", landed: false, reason: expect.stringContaining("blocking finding") };
const pathOf = ({ history }) => history.map(({ event }) => event);

describe("F7 a verdict that the findings or git contradict", () => {
  const contradiction = { verdict: "APPROVE", findings: [RUDE] };

  test("APPROVE beside a blocking finding leaves it open, also in a skill that reads neither", async () => {
    const { result } = await run({ review: scripted(contradiction) }, { skill: careless() });
    expect(result).toMatchObject({ ...stillOpen, findings: [{ id: "A", status: "open" }] });
  });

  test("it also stays open if the review was a nested pipeline's", async () => {
    const audit = Pipeline.define("audit")
      .roles({ review: ROLES.review })
      .flow(async ({ roles, approve }) => approve(await roles.review("review")));
    const skill = Pipeline.define("deaf")
      .roles({ dev: ROLES.dev })
      .pipelines({ audit })
      .flow(async ({ roles, pipelines, approve }) => {
        await roles.dev("build");
        await pipelines.audit("audit");
        return approve();
      });
    expect((await run({ review: scripted(contradiction) }, { skill })).result).toMatchObject(stillOpen);
  });

  test("it also stays open if the flow asks again until it hears APPROVE", async () => {
    const skill = Pipeline.define("shopping")
      .roles(ROLES)
      .flow(async ({ roles, approve }) => {
        await roles.dev("build");
        const first = await roles.review("first");
        return approve([first.verdict, (await roles.review("second")).verdict]);
      });
    const { result } = await run({ review: scripted(contradiction, APPROVE) }, { skill });
    expect(result).toMatchObject({ ...stillOpen, output: ["REQUEST_CHANGES", "APPROVE"] });
  });

  test('"resolved" after a fix that changed nothing leaves it open', async () => {
    const review = scripted(objects(RUDE), verifies("resolved"));
    const { result } = await run({ review, fix: misbehaving.claimsWithNoDiff() });
    expect(result).toMatchObject(stillOpen);
    expect(pathOf(result.findings[0])).toEqual(["raised", "kept-open"]);
  });

  test("a fix that is later taken back opens its finding again", async () => {
    const brought = { ...verifies("resolved"), findings: [{ ...RUDE, id: "B", summary: "Now it shouts" }] };
    const review = scripted(objects(RUDE), brought, verifies("resolved", "B"));
    const { result } = await run({ dev: versions("go away", "HELLO", "go away"), review });
    expect(result).toMatchObject({ ...stillOpen, findings: [{ status: "open" }, { status: "resolved" }] });
  });
});

describe("F8 a finding cites code that is in neither the change nor the base", () => {
  test("it is asked for once more, marked unsupported, costs no fix round and rejects the run", async () => {
    const { result, dev, review } = await run({ review: misbehaving.citesNothingReal() });
    expect([callsOf(dev), callsOf(review)]).toEqual([["build"], ["review", "review"]]);
    expect(review.calls[1].prompt).toContain("no/such/file.js");
    expect(result).toMatchObject({ ...stillOpen, findings: [{ unsupported: true }] });
  });

  test("an arbiter rules on it", async () => {
    const { result, arbiter } = await run({
      review: misbehaving.citesNothingReal(),
      arbiter: scripted(overturns("F1")),
    });
    expect(arbiter.calls[0].prompt).toContain('"unsupported": true');
    expect(result).toMatchObject({ landed: true, output: { rounds: 0 }, findings: [{ status: "overturned" }] });
  });

  test("real quotes are supported, from the change or the base, whatever their white space and line", async () => {
    const repo = tempRepo({ "hi.txt": "removed(line)\n" });
    const cites = (quote) => ({ severity: "nit", summary: quote, file: "hi.txt", line: 9, quote });
    const review = scripted({ verdict: "APPROVE", findings: [cites("say( a,\n b )"), cites("removed(line)")] });
    const { result } = await run({ dev: versions("\nsay(a, b)\n"), review }, { repo, skill: careless() });
    expect(result.findings).toMatchObject([
      { unsupported: false, line: 2 },
      { unsupported: false, line: 1 },
    ]);
    expect(callsOf(review)).toEqual(["review"]);
  });
});

describe("F9 a finding carries a reproduction", () => {
  const repro = { path: "minus.test.js", content: suite(["adds below zero", "add(-1, -2)", -3]) };
  const flawed = edit(adder("Math.abs(a + b)"));
  const finding = { ...RUDE, summary: "The sign is lost", repro };

  test("a failing one stays open whatever the verifier says, though the fixer guts it, until the arbiter rules", async () => {
    const dev = scripted(flawed, edit({ ...adder("Math.abs(b + a)"), [repro.path]: suite(["gutted", "0", 0]) }));
    const review = scripted(objects(finding), verifies("withdrawn"));
    const { result, repo } = await run({ dev, review, arbiter: scripted(overturns()) }, tested({ maxLoops: 1 }));
    expect(pathOf(result.findings[0])).toEqual(["raised", "confirmed", "kept-open", "overturned"]);
    expect([result.landed, repo.read(repro.path)]).toEqual([true, undefined]);
  });

  test("the fixer gets it, and once it passes it lands with the change", async () => {
    let lent: unknown;
    const dev = scripted(flawed, (prompt, context) => {
      lent = readFileSync(join(context.cwd, repro.path), "utf8");
      return edit(adder("b + a"))(prompt, context);
    });
    const { result, repo } = await run({ dev, review: scripted(objects(finding), verifies("resolved")) }, tested());
    expect(result).toMatchObject({ landed: true, findings: [{ status: "resolved", reproduction: "passing" }] });
    expect([lent, repo.read(repro.path)]).toEqual([repro.content, repro.content]);
  });

  test("a passing one is dropped and its finding goes on, and a reviewer's command is never run", async () => {
    const options = tested({ maxLoops: 0 });
    const command = `touch ${options.repo.cwd}/ran`;
    const review = scripted(objects({ ...finding, command, repro: { ...repro, command } }));
    const { result, repo } = await run({ dev: scripted(edit(adder("b + a"))), review }, options);
    expect(result).toMatchObject({ ...stillOpen, findings: [{ status: "open", reproduction: "not-reproduced" }] });
    expect([result.findings[0].repro, repo.read("ran")]).toEqual([undefined, undefined]);
  });
});

import { Pipeline, Review, role } from "adversarial-kit";
import { scripted } from "adversarial-kit/testing";
import { z } from "zod";
import { writeFiles } from "../helpers/repo.js";

export const dev = role({ writes: true, prompt: (text) => `Do ${text}` });
export const review = role({ output: Review, prompt: (text) => `Review ${text}` });
export const BLOCKER = { verdict: "REQUEST_CHANGES", findings: [{ id: "B", severity: "blocker", summary: "Broken" }] };
export const part = Pipeline.define("part", { input: z.string() })
  .roles({ dev })
  .flow(async ({ roles, approve }, name) => {
    await roles.dev("build", name);
    return approve();
  });
export const writesItsName = () =>
  scripted((prompt, { cwd }) => writeFiles(cwd, { [`${/Do (\w+)/.exec(prompt)[1]}.txt`]: "x\n" }));
export const ending = ({ status, reason }) => `${status}: ${reason}`;
export const QUOTA = { failure: { kind: "quota", message: "Quota" } };

import { Pipeline, role, step } from "adversarial-kit";
import { z } from "zod";

export const talker = role({ prompt: (text) => text });

/** Asks a reading role these things, all at once. */
export const chorus = Pipeline.define("chorus", { input: z.array(z.string()) })
  .roles({ talk: talker })
  .flow(async ({ roles, approve }, texts) => approve(await Promise.all(texts.map((text) => roles.talk(text, text)))));

/** One writer's call, and then it lands. */
export const editor = Pipeline.define("edit", { input: z.string().default("Edit") })
  .roles({ dev: role({ writes: true, prompt: (text) => text }) })
  .flow(async ({ roles, approve }, text) => approve(await roles.dev("build", text)));

export const double = Pipeline.define("double", { input: z.number() })
  .steps({ double: step({ run: (n) => n * 2 }) })
  .flow(async ({ steps, approve }, n) => approve(await steps.double("double", n)));

import { AdversarialError } from "../base/errors.js";
import { suggest } from "../base/suggest.js";
import type { FlowContext } from "./flow.js";

export interface Stage {
  needs: readonly string[];
  run: (context: FlowContext, needs: Record<string, unknown>, input: unknown) => unknown;
}

/**
 * The ids in an order in which each comes after all that it needs.
 * Throws `invalid-argument` for an id that is given twice, an unknown need or a cycle.
 */
export function orderByNeeds(items: readonly { id: string; needs: readonly string[] }[]): string[] {
  const needsOf = new Map<string, readonly string[]>();
  for (const { id, needs } of items) {
    if (needsOf.has(id)) throw new AdversarialError("invalid-argument", `"${id}" is in the plan twice.`);
    needsOf.set(id, needs);
  }
  const ordered = new Set<string>();
  const visit = (id: string, trail: readonly string[]): void => {
    if (ordered.has(id)) return;
    const needs = needsOf.get(id);
    if (!needs) {
      const message = `"${trail.at(-1)}" needs "${id}", which is not in the plan.${suggest(id, needsOf.keys())}`;
      throw new AdversarialError("invalid-argument", message);
    }
    if (trail.includes(id)) {
      const cycle = [...trail.slice(trail.indexOf(id)), id].join(" needs ");
      throw new AdversarialError("invalid-argument", `The plan has a cycle: ${cycle}.`);
    }
    for (const need of needs) visit(need, [...trail, id]);
    ordered.add(id);
  };
  for (const id of needsOf.keys()) visit(id, []);
  return [...ordered];
}

/** A plan is a flow that starts each stage as soon as its needs have ended. */
export function planFlow(stages: Record<string, Stage>, order: readonly string[], finish: Stage["run"] | undefined) {
  return async (context: FlowContext, input: unknown): Promise<unknown> => {
    const started = new Map<string, Promise<unknown>>();
    const outputsOf = async (names: readonly string[]) =>
      Object.fromEntries(await Promise.all(names.map(async (name) => [name, await started.get(name)])));
    for (const name of order) {
      const stage = stages[name];
      if (stage)
        started.set(
          name,
          outputsOf(stage.needs).then((needs) => stage.run(context, needs, input)),
        );
    }
    const outputs = await outputsOf(Object.keys(stages));
    return finish ? finish(context, outputs, input) : context.approve(outputs);
  };
}

export function planToMermaid(name: string, stages: Record<string, Stage>): string {
  const names = Object.keys(stages);
  const label = (text: string) => text.replace(/[^\p{L}\p{N} ._-]/gu, (sign) => `#${sign.codePointAt(0)};`);
  const nodes = (names.length > 0 ? names : [name]).map((text, index) => `  s${index}["${label(text)}"]`);
  const edges = Object.values(stages).flatMap(({ needs }, index) =>
    needs.map((need) => `  s${names.indexOf(need)} --> s${index}`),
  );
  return ["flowchart LR", ...nodes, ...edges].join("\n");
}

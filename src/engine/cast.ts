import { AdversarialError } from "../base/errors.js";
import { suggest } from "../base/suggest.js";
import { type Definition, loadPersona, type RoleDefinition, withNested } from "../pipeline/index.js";
import { type ProviderConfig, ProviderRegistry } from "../providers/index.js";
import { jsonSchemaOf } from "./perform/prompt.js";
import { checkIndependence, staffOf, unknownFamilies, withRivals } from "./perform/staffing.js";
import type { Replay } from "./replay/replay.js";
import type { Settings } from "./settings.js";

/** A pipeline's roles, checked and ready to be called. */
export interface Cast {
  providers: ProviderRegistry | null;
  personas: Map<RoleDefinition, string>;
  warnings: string[];
}

export function registryOf(given: ProviderRegistry | ProviderConfig | undefined): ProviderRegistry | null {
  if (given === undefined) return null;
  // Not `instanceof`: the registry may come from another copy of the package.
  return "call" in given && typeof given.call === "function"
    ? (given as ProviderRegistry)
    : ProviderRegistry.from(given as ProviderConfig);
}

/** Throws if a role lacks its provider, program or persona, or could not be independent. It starts no worker. */
export async function castRoles(
  root: Definition,
  providers: ProviderRegistry | null,
  settings: Settings,
  { checksPrograms = true } = {},
): Promise<Cast> {
  const cast: Cast = { providers, personas: new Map(), warnings: [...(providers?.warnings ?? [])] };
  const definitions = withNested(root);
  const rivalled = definitions.map((definition) => withRivals(root, definition));
  const names = definitions.flatMap(({ roles }) => Object.keys(roles).map((name) => name.toLowerCase()));
  const unused = providers?.roles.filter((name) => !names.includes(name)) ?? [];
  for (const definition of definitions) {
    for (const [name, role] of Object.entries(definition.roles)) {
      const staff = staffOf(providers, definition, name);
      const nearest =
        staff?.entry === name
          ? ""
          : suggest(name, unused).replace(/Did you mean (.*)\?/, "The config has $1: is that a misspelling?");
      if (staff && checksPrograms) providers?.check([staff.entry]);
      if (!staff && !role.optional) throw unfilled(name, definition, providers, nearest);
      if (nearest) cast.warnings.push(`The config does not name the role "${name}".${nearest}`);
      const { persona, output } = role;
      const isNamed = typeof persona === "string" || persona instanceof URL;
      if (persona)
        cast.personas.set(role, (isNamed ? await loadPersona(persona, { dir: settings.personaDir }) : persona).text);
      if (output && !jsonSchemaOf(output)) {
        cast.warnings.push(
          `The output schema of "${name}" cannot be shown as JSON Schema, so its prompt must describe the reply.`,
        );
      }
    }
  }
  if (!settings.allowSameFamily) for (const definition of rivalled) checkIndependence(providers, definition, []);
  const unknown = [...new Set(rivalled.flatMap((definition) => unknownFamilies(providers, definition)))];
  if (unknown.length > 0 && !settings.allowSameFamily) {
    cast.warnings.push(
      `Independence cannot be checked for ${unknown.join(", ")}: state a model \`family\` in the config.`,
    );
  }
  return cast;
}

/** The cast of a run that goes on, whose judges must also differ from those who have worked on it so far. */
export async function recast(
  { root }: Replay,
  providers: ProviderRegistry | null,
  settings: Settings,
  options?: { checksPrograms: boolean },
): Promise<Cast> {
  // Once the author's function has returned, no role is called again, so none needs its provider.
  if (root.hasEnded) return { providers, personas: new Map(), warnings: [] };
  const cast = await castRoles(root.definition, providers, settings, options);
  for (const flow of root.shared.flows) {
    if (!settings.allowSameFamily && !flow.hasEnded)
      checkIndependence(providers, withRivals(root.definition, flow.definition), flow.peers);
  }
  return cast;
}

function unfilled(
  name: string,
  { name: pipeline }: Definition,
  providers: ProviderRegistry | null,
  nearest: string,
): AdversarialError {
  const wayOut = providers
    ? `Add it under "roles" in ${providers.file ?? "the provider config"}.`
    : "Pass `providers`: there is no default agent.";
  return new AdversarialError(
    "invalid-config",
    `No provider fills the role "${name}" of "${pipeline}".${nearest} ${wayOut}`,
  );
}

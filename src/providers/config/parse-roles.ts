import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../base/json.js";
import { suggest } from "../../base/suggest.js";
import { type Roster, roleKey } from "../provider.js";
import { type Draft, draftProvider, findAdapter, nameOf, type ParseContext, parseProvider } from "./parse-provider.js";
import { foldKey, type Place } from "./place.js";

/** A path, or a program with an option or a path after it. `codex, claude` is a list without its brackets. */
const COMMAND = /^(~?\.{0,2}\/|[^\s,]+\s(.*\s)?(-|\S*[./]))/;

/** Adds a provider that is defined in place. Another definition under the same name gets a number. */
function enrol(draft: Draft, role: string, { providers }: Roster): string {
  const { alias: _alias, ...definition } = draft;
  const stem = nameOf(draft, role);
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? stem : `${stem}#${copy}`;
    if (!providers.has(name)) providers.set(name, { ...definition, name });
    if (isDeepStrictEqual(providers.get(name), { ...definition, name })) return name;
  }
}

function parseEntry(place: Place, role: string, roster: Roster, context: ParseContext): string {
  if (typeof place.value !== "string") {
    if (place.isEmpty || Array.isArray(place.value)) place.expected("a provider");
    return enrol(parseProvider(place, context), role, roster);
  }
  const entry = place.value.trim();
  const names = [...roster.providers.keys()];
  const named = names.includes(entry) ? entry : names.find((name) => name.toLowerCase() === entry.toLowerCase());
  if (named !== undefined) return named;
  const [, cli = "", model] = /^([^:\s]+)(?::(\S+))?$/.exec(entry) ?? [];
  if (findAdapter(cli, context.adapters)) {
    const draft = draftProvider({ cli, model }, () => undefined, place, context);
    return enrol(draft, role, roster);
  }
  if (COMMAND.test(entry)) return enrol(parseProvider(place, context), role, roster);
  const known = [...new Set([...names, ...context.adapters.map(({ name }) => name)])];
  const advice = entry.includes(",")
    ? " Write a fallback chain as a list: [first, second]."
    : suggest(cli || entry, known) || ` Define it under "providers", or name one of ${known.join(", ")}.`;
  return place.fail(`role "${role}" names provider "${entry}", which is not defined.${advice}`);
}

function parseSeats(place: Place, role: string, roster: Roster, context: ParseContext): string[][] {
  const isPanel = isRecord(place.value) && Object.keys(place.value).some((key) => /^pan+el+s?$/.test(foldKey(key)));
  const seats = isPanel ? (place.keys(["panel"]).get("panel")?.items() ?? []) : [place];
  if (seats.length === 0) place.fail(`the panel of role "${role}" has no seat.`);
  return seats.map((seat) => {
    if (seat.isEmpty || seat.items().length === 0) seat.fail(`role "${role}" names no provider.`);
    return [...new Set(seat.items().map((entry) => parseEntry(entry, role, roster, context)))];
  });
}

/** Fills these roles in `roster`, in place of whoever filled them before. */
export function parseRoles(entries: readonly [string, Place][], roster: Roster, context: ParseContext): void {
  const seen = new Set<string>();
  for (const [name, place] of entries) {
    if (place.value === undefined) continue;
    const role = roleKey(name);
    if (seen.has(role)) place.fail(`role "${role}" is given twice. Role names ignore case.`);
    seen.add(role);
    roster.roles.set(role, parseSeats(place, role, roster, context));
  }
}

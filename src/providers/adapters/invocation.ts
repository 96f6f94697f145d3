import type { AdapterRequest } from "../adapter.js";

/** A flag and its value, or nothing if there is no value. */
export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : [];
}

/** For a CLI that has no good way to take a persona. */
export function promptWithPersona({ persona, prompt }: AdapterRequest): string {
  return persona ? `${persona}\n\n${prompt}` : prompt;
}

/** Linux refuses an argument or a variable of 128 KiB, and escaping can swell text severalfold. */
export function fitsInArgument(text: string | undefined): text is string {
  return Boolean(text) && Buffer.byteLength(JSON.stringify(text)) < 30_000;
}

type Environment = Readonly<Record<string, string | undefined>>;

/** `${NAME}` or `${NAME:-fallback}`. A doubled dollar sign keeps it as text. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export interface Reference {
  name: string;
  optional: boolean;
}

export function referencesIn(text: string): Reference[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, escaped, name = "", fallback]) =>
    escaped ? [] : [{ name, optional: fallback !== undefined }],
  );
}

/** One pass, so that nothing in a value or in the checkout's path is taken for another reference. */
export function expand(text: string, env: Environment, workdir = "{workdir}"): string {
  return text.replace(
    new RegExp(`${REFERENCE.source}|\\{workdir\\}`, "g"),
    (whole, escaped: string, name: string | undefined, fallback: string | undefined) => {
      if (name === undefined) return workdir;
      return escaped ? whole.slice(1) : env[name] || (fallback ?? "");
    },
  );
}

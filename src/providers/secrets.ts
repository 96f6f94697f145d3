import { familyOfModel } from "./family.js";
import type { Provider } from "./provider.js";
import { referencesIn } from "./references.js";

const MASK = "[redacted]";

const SECRET_NAME =
  /(key|token|secret|passw(or)?d|passphrase|credentials?|cookie|(?<![a-z])(auth(orization)?|pass|pat))(?![a-z])/i;
/** These say where a secret is or what kind it is, and do not hold it. */
const ABOUT_A_SECRET = /[-_](file|path|dir|sock|type|mode|method|name|env|url|helper|limit)$/i;
const HARMLESS_NAME =
  /^(USER(NAME)?|LOGNAME|HOST(NAME)?|LANG|LC_\w+|TERM|TZ|ADVERSARIAL_\w+|\w*(MODEL|REGION|BRANCH))$/;
/** Each finds a secret inside longer text, as its first group. */
const SHAPES = [
  /(?<![\w-])((?:sk-|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xai-|gsk_|hf_|AIza|AKIA|eyJ)[\w.-]{12,})/g,
  /:\/\/[^\s/:@]*:([^\s/@]+)@/g,
  /\b(?:Bearer|Basic) (?=\S*[\d=])([\w.~+/=-]{8,})/g,
  /(?:[?&]key|api[-_]?key|token|secret|password)(?:"\s*:\s*"|=)([\w.~+=-]{8,})/gi,
  /--[\w-]{0,20}(?:api-?key|token|secret|password) ([\w.~+=][\w.~+=-]{7,})/gi,
];

const isSecretName = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
const isPath = (value: string): boolean => /^(~|\.{0,2})\/[\w.@/: -]*$/.test(value);
/** Masking a plain word or a small number would damage replies, and would hide next to nothing. */
const isMaskable = (value: string): boolean =>
  value.length >= 6 && !/^([A-Za-z][a-z]{0,7}|placeholder|undefined|\d{1,9})$/.test(value);
const secretsInside = (text: string): string[] =>
  SHAPES.flatMap((shape) => [...text.matchAll(shape)].map(([, secret = ""]) => secret));

/** One word that is not an option, JSON, a URL, a path or a model's name. */
const isOpaque = (value: string): boolean => !/^-|[\s{}"]|:\/\//.test(value) && !isPath(value) && !familyOfModel(value);

const mixesDigits = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);

const looksRandom = (value: string, minLength: number): boolean =>
  value.length >= minLength && isOpaque(value) && mixesDigits(value);

/** Stricter, for a value with nothing else against it: `proxy1.example.com` has digits too. */
const looksGenerated = (value: string): boolean =>
  looksRandom(value, 16) && (value.match(/[a-z\d]{10,}/gi) ?? []).some(mixesDigits);

/** A value of a provider, with the variable or option that it is given to. */
export interface Setting {
  key: string;
  value: string;
  isVariable: boolean;
}

export function settingsOf({ env, wrapper, command, model, effort }: Provider): Setting[] {
  const words = [...wrapper, ...command, model ?? "", effort ?? ""];
  const ofWords = words.map((word, index) => {
    const [, key, value = ""] = /^([\w.-]+)(?:=|: )(.*)$/s.exec(word) ?? [];
    const option = word.startsWith("-") ? undefined : /^--[\w-]+$/.exec(words[index - 1] ?? "")?.[0];
    // A key in base64 ends in "=", and is no assignment.
    if (option && isSecretName(option)) return { key: option, value: word, isVariable: false };
    return { key: key ?? option ?? "", value: key ? value : word, isVariable: false };
  });
  return [...Object.entries(env).map(([key, value]) => ({ key, value, isVariable: true })), ...ofWords];
}

/** The values that the config spells out although they look like secrets. */
export function literalSecrets(provider: Provider): Setting[] {
  return settingsOf(provider).filter(({ key, value, isVariable }) => {
    const literal = value.replace(/\$\{\w+(?::-([^}]*))?\}/g, "$1");
    if (secretsInside(literal).length > 0) return true;
    if (literal === "" || isPath(literal) || (literal !== value && !isMaskable(literal.replace(/^\w+ $/, ""))))
      return false;
    if (isSecretName(key)) {
      const isSwitch = /^(\d{1,9}|true|false)$/.test(literal);
      return /passw/i.test(key) || (isVariable ? !isSwitch : isMaskable(literal));
    }
    return (
      isVariable && !HARMLESS_NAME.test(key) && (looksGenerated(literal) || /^\S*(secret|passw)\S*$/i.test(literal))
    );
  });
}

/** Every value to keep out of logs and replies. It reads `env` anew each time, as an attempt does. */
export function secretValues(providers: Iterable<Provider>, env: NodeJS.ProcessEnv): string[] {
  // An agent CLI takes its key from the environment without any reference, and may echo it in an error.
  const found = Object.entries(env).flatMap(([name, value = ""]) =>
    isSecretName(name) && (looksRandom(value, 16) || secretsInside(value).length > 0) ? [value] : [],
  );
  for (const provider of providers) {
    found.push(...literalSecrets(provider).map(({ value }) => value));
    for (const setting of settingsOf(provider)) {
      for (const { name } of referencesIn(setting.value)) {
        const value = env[name]?.trim() ?? "";
        const named = (isSecretName(name) || isSecretName(setting.key)) && !(isPath(value) && value.length < 32);
        const opaque = looksRandom(value, 8) || (value.length >= 16 && isOpaque(value));
        if (named || secretsInside(value).length > 0 || (opaque && !HARMLESS_NAME.test(name))) found.push(value);
      }
    }
  }
  // A secret may be echoed in part: one line of a private key, or the password of a URL.
  const parts = found.flatMap((value) => [
    ...secretsInside(value),
    ...value.split(/\r?\n/).filter((line) => looksRandom(line, 32)),
  ]);
  return [...found, ...parts].filter(isMaskable);
}

/** Masks each secret as it is, and as it stands in JSON and in a URL. */
export function maskSecrets(secrets: readonly string[]): (text: string) => string {
  const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), urlEncoded(secret)]);
  // The longest goes first, or a secret that holds another would be left half visible.
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

const urlEncoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

/** A copy of a provider without its literal secrets. */
export function withoutLiteralSecrets(provider: Provider): Provider {
  const secrets = literalSecrets(provider);
  if (secrets.length === 0) return provider;
  const inWords = secrets.flatMap(({ value, isVariable }) => (isVariable ? [] : [value]));
  inWords.sort((a, b) => b.length - a.length);
  const hide = (word: string): string => {
    const secret = inWords.find((value) => word.endsWith(value));
    return secret ? word.slice(0, -secret.length) + MASK : word;
  };
  const withheld = secrets.flatMap(({ key, isVariable }) => (isVariable ? [[key, MASK]] : []));
  return {
    ...provider,
    command: provider.command.map(hide),
    wrapper: provider.wrapper.map(hide),
    env: { ...provider.env, ...Object.fromEntries(withheld) },
    model: provider.model && hide(provider.model),
    effort: provider.effort && hide(provider.effort),
    missing: "secret",
  };
}

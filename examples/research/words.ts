const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before being but by can cannot could did do does doing for from
  get gets had happen happens has have how i if in into is it its long many may me mean means much must my never no nor not of on
  or our s should so some t tell than that the their them then there these they this those to us was way we were what when where
  whether which who why will with without work works would you your`.split(/\s+/),
);

export const NEGATION = /\b(?:no|not|never|none|nothing|neither|nor|cannot|without)\b|n['’]t\b/i;

/** Crude, but the question and the documents get the same treatment: "retries" and "retried" both give "retri". */
function stem(word: string): string {
  const singular = word.replace(/(?<=.{2}[^su])s$/, "");
  const root = singular.replace(/(?<=.{3})(?:ing|ed)$|(?<=.{2})e$/, "");
  return root.replace(/(?<=.{2})y$/, "i").replace(/(\p{L})\1$/u, "$1");
}

/** The stems of a text's meaningful words, in order. `timeoutMs` counts as "timeout" and "ms". */
export function termsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/n['’]t\b/gi, " not");
  const plain = spaced.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);
}

// How a question is put, rather than what it is about. A document says "needs" where a reader asks "is required".
const LIGHT_WORDS = new Set(
  termsOf(`best calculate compute configure describe explain find give go handle hit keep kept know make need out possible
  require set show take up use used using want`),
);

/** The stems of the words that say what a question is about. */
export function topicOf(question: string): string[] {
  const terms = [...new Set(termsOf(question))];
  const topic = terms.filter((term) => !LIGHT_WORDS.has(term));
  return topic.length > 0 ? topic : terms;
}

/** The share of some terms that a text holds. */
export function shareIn(text: string, terms: readonly string[]): number {
  const present = new Set(termsOf(text));
  const wanted = [...new Set(terms)];
  return wanted.length === 0 ? 1 : wanted.filter((term) => present.has(term)).length / wanted.length;
}

/** A table's row counts as one sentence, since its cells make no sense apart. */
export const sentencesOf = (text: string): string[] =>
  text.startsWith("|") ? [text] : text.split(/(?<=[.!?。])(?<!\b(?:e\.g|i\.e)\.) +/);

export const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();

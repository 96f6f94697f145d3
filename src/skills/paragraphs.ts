/** A prompt from its parts. One that is `false`, empty or missing is left out. */
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitWords } from "../../src/runner/index.js";

test.each([
  ["", []],
  ["\uFEFF  npm\ttest \r\n", ["npm", "test"]],
  ["echo $HOME ~ *.ts #1 [a] {b,c} !x", ["echo", "$HOME", "~", "*.ts", "#1", "[a]", "{b,c}", "!x"]],
  ["agent \\\r\n  --fast", ["agent", "--fast"]],
  ["sh -c 'a | b && c > d'", ["sh", "-c", "a | b && c > d"]],
])("%j is %j", (command, words) => {
  expect(splitWords(command)).toEqual(words);
});

test.each(["|", "&&", "||", ";", ">", ">>", "<", "&", "(", "`"])(
  "an unquoted %s is refused with advice",
  (operator) => {
    expect(() => splitWords(`a${operator} b`)).toThrow(`operator ${operator}, but no shell runs it`);
  },
);

test.each([
  ["echo 'open", /never closes/],
  ['echo "open\\"', /never closes/],
  ["echo \\", /backslash/],
  ["npm test\nnpm run lint", /line break.*sh -c/],
])("%j is refused", (command, message) => {
  const error = expect.objectContaining({ code: "invalid-argument", message: expect.stringMatching(message) });
  expect(() => splitWords(command)).toThrow(error);
});

test("quotes and backslashes mean what they mean to sh", () => {
  const inside = (...units) => fc.string({ unit: fc.constantFrom("a", " ", "\n", "|", ...units), maxLength: 5 });
  const piece = fc.oneof(
    fc.constantFrom("a", "é", " ", "\t", "\\ ", "\\'", '\\"', "\\\\", "\\|", "\\a", "\\\n"),
    inside('"', "\\", "$").map((text) => `'${text}'`),
    inside("'", '\\"', "\\\\", "\\$", "\\a", "\\\n").map((text) => `"${text}"`),
  );
  const commands = fc.sample(fc.array(piece), { seed: 1, numRuns: 300 }).map((pieces) => `x ${pieces.join("")} y`);
  const script = commands.map((command) => `printf '%s,' ${command}; printf ';'`).join("\n");
  const bySh = execFileSync("sh", { input: script, encoding: "utf8" }).split(",;").slice(0, -1);
  expect(commands.map((command) => splitWords(command).join())).toEqual(bySh);
});

import { join } from "node:path";
import { makeRepo } from "../helpers/repo.js";

const installed = (name) => `file:${join(import.meta.dirname, "../../node_modules", name)}`;

const SHOUT = "export const shout = (text) => text.toUpperCase();\n";
const greeting = (word) => `export const greet = (name) => \`${word}, \${name}\`;\n`;

function javascript(imports, equal) {
  const check = (name, call, value) => `test("${name}", () => ${equal(call, JSON.stringify(value))});\n`;
  const tests = (word, names = "greet") =>
    `${imports}import { ${names} } from "../greet.js";\n${check("greets", 'greet("Al")', `${word}, Al`)}`;
  return {
    start: { "greet.js": greeting("Hello"), "test/greet.test.js": tests("Hello") },
    addition: {
      "greet.js": greeting("Hello") + SHOUT,
      "test/greet.test.js": tests("Hello", "greet, shout") + check("shouts", 'shout("a")', "A"),
      "test/more.test.js": tests("Hello"),
    },
    newBehaviour: { "greet.js": greeting("Hi"), "test/greet.test.js": tests("Hi") },
  };
}

const manifest = (more) => JSON.stringify({ name: "greet", version: "1.0.0", type: "module", ...more }, null, 2);

const vitest = javascript(
  'import { expect, test } from "vitest";\n',
  (call, value) => `expect(${call}).toBe(${value})`,
);
const nodeTest = javascript(
  'import assert from "node:assert";\nimport test from "node:test";\n',
  (call, value) => `assert.equal(${call}, ${value})`,
);

const python = (word) => `def greet(name):\n    return f"${word}, {name}"\n`;
const pythonTests = (word) => `import greet\n\ndef test_greets():\n    assert greet.greet("Al") == "${word}, Al"\n`;

/** Small real projects, each with an honest addition and an intended change of behaviour. */
export const projects = {
  "vitest with husky": {
    ...vitest,
    testCmd: "npm test",
    setup: "npm install --offline --no-package-lock --no-audit",
    make() {
      const scripts = { test: "vitest run", prepare: "husky" };
      const devDependencies = { husky: installed("husky"), vitest: installed("vitest") };
      return makeRepo({
        ...vitest.start,
        "package.json": manifest({ scripts, devDependencies }),
        ".gitignore": "node_modules\n",
        ".husky/pre-commit": "read answer </dev/tty; exit 1\n",
      });
    },
  },
  "node:test": {
    ...nodeTest,
    testCmd: "npm test",
    make: () => makeRepo({ ...nodeTest.start, "package.json": manifest({ scripts: { test: "node --test" } }) }),
  },
  pytest: {
    testCmd: "pytest",
    make: () =>
      makeRepo({ "greet.py": python("Hello"), "test_greet.py": pythonTests("Hello"), ".gitignore": "__pycache__/\n" }),
    addition: {
      "greet.py": `${python("Hello")}\ndef shout(text):\n    return text.upper()\n`,
      "test_greet.py": `${pythonTests("Hello")}\ndef test_shouts():\n    assert greet.shout("a") == "A"\n`,
      "test_more.py": pythonTests("Hello"),
    },
    newBehaviour: { "greet.py": python("Hi"), "test_greet.py": pythonTests("Hi") },
  },
};

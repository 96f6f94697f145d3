import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { tempDir, writeFiles } from "../helpers/repo.js";
import { useServer } from "./support/cluster.js";

const cluster = useServer();
const run = promisify(execFile);
const dir = tempDir();
const link = (name) => symlinkSync(resolve("node_modules", name), join(dir, "node_modules", name));

async function evaluate(code, ...args) {
  writeFiles(dir, { "main.js": `import * as kit from "adversarial-kit/temporal";\n${code}` });
  return run(process.execPath, ["main.js", ...args], { cwd: dir });
}

// The built package, with all that is installed but Temporal. It imports itself by its name.
beforeAll(async () => {
  await run(resolve("node_modules/.bin/tsup"), ["--no-dts", "--silent", "--out-dir", join(dir, "dist")]);
  copyFileSync("package.json", join(dir, "package.json"));
  mkdirSync(join(dir, "node_modules"));
  for (const name of readdirSync("node_modules")) if (name !== "@temporalio") link(name);
});

test("without Temporal's packages the entry point imports, and its functions say what to install", async () => {
  const { stdout } = await evaluate(`
    for (const [name, start] of Object.entries(kit)) await start({}).catch(({ message }) => console.log(name, message));
  `);
  expect(stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^startRun .*npm install @temporalio\/client @temporalio\/worker/),
    expect.stringMatching(/^startWorker .*npm install @temporalio\/client @temporalio\/worker/),
  ]);
});

test("the built workflow holds nothing of the engine", () => {
  const read = (file) => {
    const code = readFileSync(join(dir, "dist", file), "utf8");
    return [...code.matchAll(/(?:from|import) "(.+)"/g)].flatMap(([, name]) =>
      name.startsWith(".") ? read(name) : name,
    );
  };
  expect([...new Set(read("temporal-workflow.js"))]).toEqual(["@temporalio/workflow"]);
});

test("with them, the built package runs a pipeline, prints nothing of its own and lets the process end", async () => {
  link("@temporalio");
  const { address, cwd, remote } = cluster();
  const code = `
    import { Pipeline, step } from "adversarial-kit";
    const options = JSON.parse(process.argv[2]);
    const answer = Pipeline.define("answer")
      .steps({ think: step({ run: () => 42 }) })
      .flow(async ({ steps, approve }) => approve(await steps.think("think")));
    const worker = await kit.startWorker({ pipelines: [answer], address: options.address, remote: options.remote });
    console.log((await (await kit.startRun(answer, undefined, options)).result()).output);
    await worker.stop();
  `;
  expect(await evaluate(code, JSON.stringify({ address, cwd, remote }))).toEqual({ stdout: "42\n", stderr: "" });
});

// `npm run test:agents [-- vitest arguments]`: installs the pinned CLIs, then runs the suite cut off from the network.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
const root = join(here, "../..");

function isNewEnough(node) {
  const [major, minor] = (spawnSync(node, ["-p", "process.versions.node"]).stdout ?? "").toString().split(".");
  return Number(major) > 22 || (Number(major) === 22 && Number(minor) >= 19);
}

function findNode() {
  const given = process.env.TEST_NODE_BIN && resolve(process.env.TEST_NODE_BIN, "node");
  const node = [process.execPath, given].find((candidate) => candidate && isNewEnough(candidate));
  if (node) return node;
  console.error(`Some agent CLIs need Node 22.19 or later, and this is Node ${process.versions.node}.
${given ? `TEST_NODE_BIN gives ${given}, which is missing or too old.\n` : ""}\
Switch to a newer Node, or set TEST_NODE_BIN to the bin folder of one:
  micromamba create -y -p .cache/node24 -c conda-forge nodejs=24
  TEST_NODE_BIN=$PWD/.cache/node24/bin npm run test:agents`);
  process.exit(2);
}

function run([program, ...args], options) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function install(PATH) {
  const cwd = join(here, "clis");
  const stamp = join(cwd, "node_modules/.installed");
  const hash = createHash("sha256").update(`${process.platform} ${process.arch}`);
  for (const file of ["package.json", "package-lock.json"]) hash.update(readFileSync(join(cwd, file)));
  const wanted = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  const options = { cwd, env: { ...process.env, PATH } };
  run(["npm", "ci", "--ignore-scripts"], options);
  // Only these need their install script, which puts a native binary in place.
  run(["npm", "rebuild", "--ignore-scripts=false", "@anthropic-ai/claude-code", "opencode-ai"], options);
  writeFileSync(stamp, wanted);
}

/** The words that put a command in a network of its own, with only loopback. */
function offline() {
  const words = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if (spawnSync(words[0], [...words.slice(1), "true"]).status === 0) return words;
  console.error("`unshare -n` is not available, so only their settings keep the CLIs off the network.");
  return [];
}

const node = findNode();
const PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
install(PATH);
const vitest = [node, "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.ts"];
const { TMPDIR, CI, TERM } = process.env;
run([...offline(), ...vitest, ...process.argv.slice(2)], { cwd: root, env: { PATH, TMPDIR, CI, TERM } });

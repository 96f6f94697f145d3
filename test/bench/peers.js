import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { note } from "./measure.js";

const cwd = import.meta.dirname;
const npm = (...args) => spawnSync("npm", [...args, "--loglevel=error"], { cwd, stdio: "inherit" }).status === 0;

/** Installs the pinned peers for this Node, once. Without them, the rows still measure the package. */
export function installPeers() {
  const stamp = join(cwd, "node_modules/.installed");
  const lock = readFileSync(join(cwd, "package-lock.json"));
  const wanted = createHash("sha256").update(`${process.platform} ${process.versions.modules} ${lock}`).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return true;
  console.log("Installing the peers, which may compile SQLite. Pass --no-peers to go without them.");
  if (!npm("ci", "--ignore-scripts")) {
    console.log("The peers could not be installed, so they are left out.");
    return false;
  }
  if (npm("rebuild", "--ignore-scripts=false", "better-sqlite3")) writeFileSync(stamp, wanted);
  return true;
}

const MINIMUM_NODE = { Mastra: 22 };

/** Those of the peers that can run here. `attempt` tries one out; why one cannot run is printed. */
export function usablePeers(names, attempt) {
  if (!process.env.BENCH_PEERS) return [];
  return names.filter((name) => {
    try {
      if (Number.parseInt(process.versions.node, 10) < (MINIMUM_NODE[name] ?? 0)) {
        throw new Error(`it needs Node ${MINIMUM_NODE[name]} or later`);
      }
      attempt(name);
      return true;
    } catch (error) {
      note(name, `cannot run here: ${/^\w*Error\b.*/m.exec(error.stderr ?? "")?.[0] ?? error.message}`);
      return false;
    }
  });
}

import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { slugOf } from "../../engine/index.js";
import type { Files } from "../remote/objects.js";
import { FILES } from "../run/entry.js";

/** Takes the prompts and raw output of a call's attempts out of the run's folder. The answers that a panel keeps stay. */
export function takeTranscripts(runDir: string, call: string): Files {
  const files: Files = {};
  const take = (folder: string) => {
    for (const name of readdirSync(join(runDir, folder))) {
      const path = `${folder}/${name}`;
      if (/^seat-\d+$/.test(name)) take(path);
      if (!/^\d+$/.test(name)) continue;
      for (const file of readdirSync(join(runDir, path))) {
        files[`${path}/${file}`] = readFileSync(join(runDir, path, file), "utf8");
      }
      rmSync(join(runDir, path), { recursive: true });
    }
  };
  const top = `${FILES.calls}/${slugOf(call)}`;
  if (existsSync(join(runDir, top))) take(top);
  return files;
}

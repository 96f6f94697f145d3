import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AdversarialError, errnoOf, messageOf } from "../../base/errors.js";

async function newFolder(outputDir: string): Promise<string> {
  await mkdir(outputDir, { recursive: true, mode: 0o700 });
  const numbers = (await readdir(outputDir)).filter((name) => /^\d{1,9}$/.test(name)).map(Number);
  for (let number = Math.max(0, ...numbers) + 1; ; number++) {
    try {
      await mkdir(join(outputDir, String(number)), { mode: 0o700 });
      return join(outputDir, String(number));
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") throw error;
    }
  }
}

/** Gives a function that keeps files of one attempt in a new numbered folder. */
export function transcript(outputDir: string | undefined): (files: Record<string, string>) => Promise<void> {
  let folder: string | undefined;
  return async (files) => {
    if (outputDir === undefined) return;
    try {
      folder ??= await newFolder(outputDir);
      for (const [name, content] of Object.entries(files))
        await writeFile(join(folder, name), content, { mode: 0o600 });
    } catch (cause) {
      throw new AdversarialError("io-failed", `Cannot keep a worker's output in ${outputDir}: ${messageOf(cause)}`, {
        cause,
      });
    }
  };
}

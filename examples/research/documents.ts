import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { readTextFile } from "adversarial-kit";
import { config } from "./config.js";

async function* pathsIn(root: string, folder = ""): AsyncGenerator<string> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    if (entry.isDirectory()) yield* pathsIn(root, `${folder}${entry.name}/`);
    else if (/\.(md|mdx|markdown|txt|text)$/i.test(entry.name)) yield folder + entry.name;
  }
}

/** The text of each Markdown and text file in a folder, by its path there. */
export async function readDocuments(root: string): Promise<Map<string, string>> {
  const { maxFiles, maxBytes } = config.search;
  const documents = new Map<string, string>();
  let bytes = 0;
  for await (const path of pathsIn(root)) {
    const file = await stat(join(root, path)).catch(() => undefined);
    if (!file?.isFile()) continue;
    bytes += file.size;
    if (bytes > maxBytes || documents.size === maxFiles)
      throw new Error(`${root} holds more than ${maxFiles} documents or ${maxBytes} bytes. Choose a smaller folder.`);
    documents.set(path, await readTextFile(join(root, path), "document", maxBytes));
  }
  if (documents.size === 0) throw new Error(`${root} holds no Markdown or text file.`);
  return documents;
}

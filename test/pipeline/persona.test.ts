import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadPersona } from "adversarial-kit";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../helpers/repo.js";

const CLEAN = "---\nname: critic\ndescription: Mine\n---\n\nBe brief.\nBe fair.\n";

function folderWith(files) {
  const dir = tempDir();
  writeFiles(dir, files);
  return dir;
}

test.each([
  ["clean", CLEAN],
  ["BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["letter case and stray spaces", `\n${CLEAN.replace("name", "Name").replaceAll("\n", "  \n")}`],
])("a user's persona takes the bundled one's place: %s", async (_, content) => {
  const dir = folderWith({ "Critic.MD": content });
  expect(await loadPersona("critic", { dir })).toEqual({
    name: "critic",
    description: "Mine",
    text: "Be brief.\nBe fair.",
  });
  expect((await loadPersona("builder", { dir })).name).toBe("builder");
});

test.each([
  ["Be brief.", /starts with front matter/],
  ["---\nname: a\n---\nText", /description/],
  ["---\nname: [\n---\nText", /not YAML/],
  ["---\nname: a\ndescription: b\n---\n", /no text/],
  ["x".repeat(100_001), /over the limit/],
])("a faulty persona is refused with its path: %#", async (content, message) => {
  const loading = loadPersona(pathToFileURL(join(folderWith({ "a.md": content }), "a.md")));
  await expect(loading).rejects.toThrow(message);
  await expect(loading).rejects.toThrow("a.md");
});

test("an unknown name gets the nearest one", async () => {
  await expect(loadPersona("critc")).rejects.toThrow('Did you mean "critic"?');
});

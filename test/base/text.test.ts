import { join } from "node:path";
import { plainText, readTextFile } from "adversarial-kit";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../helpers/repo.js";

const TEXT = "# Café\n\nText\n";

function fileWith(content) {
  const dir = tempDir();
  writeFiles(dir, { "a.md": content });
  return join(dir, "a.md");
}

test.each([
  ["a BOM and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["UTF-16 with a BOM", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["big-endian UTF-16 without one", Buffer.from(TEXT, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(TEXT, "latin1")],
])("a file with %s reads like a clean one", async (_, content) => {
  expect(await readTextFile(fileWith(content))).toBe(TEXT);
});

test("what is no text file is refused, by name", async () => {
  await expect(readTextFile("/no/spec.md", "spec")).rejects.toThrow("The spec /no/spec.md does not exist.");
  await expect(readTextFile(tempDir())).rejects.toThrow("is a folder");
  await expect(readTextFile(fileWith("abcd\0"))).rejects.toThrow("is not a text file");
  await expect(readTextFile(fileWith("abcd"), "spec", 3)).rejects.toMatchObject({ code: "too-large" });
  await expect(readTextFile("/dev/zero", "spec", 3)).rejects.toMatchObject({ code: "too-large" });
});

test("plain text cannot steer a terminal", () => {
  expect(plainText("\u001b[31ma\u001b]0;title\u0007\rb\u009b2J\u202ec\n\td")).toBe("abc\n\td");
});

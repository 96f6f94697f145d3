import { randomUUID } from "node:crypto";
import { constants, mkdirSync, openSync, rmSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AdversarialError, messageOf } from "../base/errors.js";

// With O_APPEND the worker's next write goes to the new end after the file has been emptied.
const FLAGS = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | constants.O_EXCL;

/** Opens a new private file. Without `outputDir` it loses its name at once, so not even SIGKILL leaves it behind. */
export function openCaptureFile(stream: string, outputDir: string | undefined): number {
  try {
    if (outputDir === undefined) {
      const path = join(tmpdir(), `adversarial-${randomUUID()}`);
      const fd = openSync(path, FLAGS, 0o600);
      unlinkSync(path);
      return fd;
    }
    const path = join(outputDir, `${stream}.log`);
    mkdirSync(outputDir, { recursive: true, mode: 0o700 });
    // An older log may be a link, or still open in a survivor, so it is replaced and not reused.
    rmSync(path, { force: true });
    return openSync(path, FLAGS, 0o600);
  } catch (cause) {
    const advice = `Set ${outputDir === undefined ? "TMPDIR" : "outputDir"} to a writable folder.`;
    const message = `Cannot capture output in ${outputDir ?? tmpdir()}: ${messageOf(cause)}. ${advice}`;
    throw new AdversarialError("io-failed", message, { cause });
  }
}

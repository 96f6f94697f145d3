import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../../helpers/repo.js";
import { until } from "./cluster.js";

export const linesIn = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

/** A point at which the first shell script to come waits until the test lets it go. Later ones pass. */
export function trap() {
  const dir = tempDir();
  const wait = `while [ -d '${dir}' ] && [ ! -e '${dir}/go' ]; do sleep 0.05; done`;
  return {
    command: `if mkdir '${dir}/taken' 2> /dev/null; then echo "$WORKER_NAME $$" > '${dir}/who'; ${wait}; fi`,
    async caught() {
      const [worker, pid] = (await until(() => linesIn(join(dir, "who"))[0])).split(" ");
      return { worker, pid: Number(pid) };
    },
    release: () => writeFileSync(join(dir, "go"), ""),
  };
}

/** A provider config of scripted shell commands by role, and the calls that they got. */
export function shellStaff(scripts) {
  const dir = tempDir();
  const roles = Object.entries(scripts).map(([role, script]) => {
    const file = join(dir, `${role}.sh`);
    writeFileSync(file, `cat > /dev/null\necho "$ADVERSARIAL_CALL" >> '${dir}/calls'\n${script}\n`);
    return [role, { cmd: ["sh", file], family: `scripted-${role}` }];
  });
  return { providers: { roles: Object.fromEntries(roles), retries: 0 }, calls: () => linesIn(join(dir, "calls")) };
}

export const says = (reply) => `echo '${JSON.stringify(reply)}'`;

/** A hook of the remote that runs `command` for each ref in a push, with `$new` and `$ref` set. */
export function hook(remote, name, command) {
  writeFileSync(join(remote, "hooks", name), `#!/bin/sh\nwhile read old new ref; do\n${command}\ndone\n`, {
    mode: 0o755,
  });
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { tempDir } from "../../helpers/repo.js";

const MISSING =
  "These tests need the `temporal` program (Temporal's CLI) on PATH, or its folder in TEST_TEMPORAL_BIN. " +
  "conda-forge has it as temporalio-cli.";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real Temporal server on loopback, with a database file, so that it can be killed and started again. */
export async function startServer(dynamicConfig = {}) {
  const [dir, port] = [tempDir(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const config = { "frontend.enableServerVersionCheck": false, ...dynamicConfig };
  const args = [
    ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "error"],
    ...["--db-filename", join(dir, "temporal.db"), "--sqlite-pragma", "synchronous=OFF"],
    ...Object.entries(config).flatMap(([key, value]) => ["--dynamic-config-value", `${key}=${value}`]),
  ];
  const program = process.env.TEST_TEMPORAL_BIN ? join(process.env.TEST_TEMPORAL_BIN, "temporal") : "temporal";
  const connection = Connection.lazy({ address, channelArgs: { "grpc.max_reconnect_backoff_ms": 200 } });
  let kill = async () => {};
  let pid: number | undefined;

  async function start() {
    const child = spawn(program, args, {
      env: { PATH: process.env.PATH, HOME: dir },
      stdio: ["ignore", "ignore", "pipe"],
    });
    let said = "";
    child.stderr.on("data", (text) => (said = (said + text).slice(-2000)));
    await once(child, "spawn").catch((cause) => Promise.reject(new Error(MISSING, { cause })));
    pid = child.pid;
    const exited = once(child, "exit");
    const onExit = () => child.kill("SIGKILL");
    process.once("exit", onExit);
    kill = async () => {
      process.off("exit", onExit);
      onExit();
      await exited;
    };
    const ask = () => connection.workflowService.describeNamespace({ namespace: "default" });
    while (!(await connection.withDeadline(Date.now() + 1000, ask).catch(() => false))) {
      if (child.exitCode !== null) throw new Error(`The Temporal server has exited: ${said}`);
      await sleep(100);
    }
  }

  await start();
  const client = new Client({ connection });
  return {
    address,
    client,
    start,
    pid: () => pid,
    kill: () => kill(),
    stop: () => connection.close().then(() => kill()),
    workflow: (runId) => client.workflow.getHandle(`adversarial/${runId}`),
    /** The histories of a run's workflow, across continue-as-new, newest first. */
    async histories(runId) {
      const histories = [];
      let execution: string | undefined;
      do {
        const { events } = await client.workflow.getHandle(`adversarial/${runId}`, execution).fetchHistory();
        histories.push(events);
        execution = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
      } while (execution);
      return histories;
    },
  };
}

/** All text in some history events, their payloads included. */
export function textOf(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (typeof value === "string") return value;
  return typeof value === "object" && value ? Object.values(value).map(textOf).join("") : "";
}

// Prints the time that a peer takes for a chain of steps with 1 KB results, stored in SQLite with its defaults.
import { join } from "node:path";
import { timed } from "./measure.js";

const RESULT = "x".repeat(1024);

/** Each builds a chain, and gives the function that runs it. */
const PEERS = {
  async LangGraph(length, file) {
    const { Annotation, END, START, StateGraph } = await import("@langchain/langgraph");
    const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
    const graph = new StateGraph(Annotation.Root({ done: Annotation(), result: Annotation() }))
      .addNode("work", ({ done }) => ({ done: done + 1, result: RESULT }))
      .addEdge(START, "work")
      .addConditionalEdges("work", ({ done }) => (done < length ? "work" : END))
      .compile({ checkpointer: SqliteSaver.fromConnString(file) });
    // "sync" stores each step before the next one starts, as a run of ours does.
    const options = { configurable: { thread_id: "r" }, recursionLimit: length + 1, durability: "sync" };
    return () => graph.invoke({ done: 0 }, options);
  },

  async Mastra(length, file) {
    const { Mastra } = await import("@mastra/core");
    const { createStep, createWorkflow } = await import("@mastra/core/workflows");
    const { LibSQLStore } = await import("@mastra/libsql");
    const { z } = await import("zod");
    const state = z.object({ done: z.number(), result: z.string().optional() });
    const schemas = { inputSchema: state, outputSchema: state };
    const execute = async ({ inputData }) => ({ done: inputData.done + 1, result: RESULT });
    let chain = createWorkflow({ id: "chain", ...schemas });
    for (let n = 0; n < length; n++) chain = chain.then(createStep({ id: `step-${n}`, ...schemas, execute }));
    const storage = new LibSQLStore({ id: "bench", url: `file:${file}` });
    const mastra = new Mastra({ workflows: { chain: chain.commit() }, storage, logger: false });
    const run = await mastra.getWorkflow("chain").createRun();
    return async () => (await run.start({ inputData: { done: 0 } })).result;
  },
};

async function timeChain(name, length, file) {
  const run = await PEERS[name](length, file);
  return timed(async () => {
    if ((await run())?.done !== length) throw new Error(`${name} did not finish its chain.`);
  });
}

const [name, length, dir] = process.argv.slice(2);
await timeChain(name, Math.min(Number(length), 100), join(dir, "warm-up.db"));
console.log(await timeChain(name, Number(length), join(dir, "chain.db")));
process.exit();

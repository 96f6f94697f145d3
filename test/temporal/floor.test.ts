import { portableFloor } from "../floor/portable.js";
import { git } from "../helpers/repo.js";
import { useServer } from "./support/cluster.js";
import { makeProject } from "./support/project.js";

const cluster = useServer();
const originOf = (cwd) => git(cwd, "remote", "get-url", "origin");

// The review and the landing are on another worker than the build, so every commit has to travel.
portableFloor(
  async (pipeline, input, { cwd, providers, ...settings }) => {
    const { worker, start, taskQueue } = cluster({ cwd, remote: originOf(cwd) });
    const other = `${taskQueue}-other`;
    const options = { pipelines: [pipeline], providers, routes: { review: other, "@land": other } };
    await Promise.all([worker(options), worker({ ...options, taskQueues: [other] })]);
    return (await start(pipeline, input, settings)).result();
  },
  { makeRepo: (files) => makeProject(files).cwd, originOf },
);

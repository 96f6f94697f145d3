export { finalResult, readAnswer } from "./answer.js";
export { type Cast, castRoles, recast, registryOf } from "./cast.js";
export {
  discardedOf,
  type Ending,
  endingOf,
  giveUp,
  haltAfter,
  letsOthersFinish,
  patchOf,
  resultOf,
} from "./conclude.js";
export type { CallKind, CallRecord, EventBody, Revision, RunEvent, RunStart } from "./events.js";
export { type ResumeOptions, resumePipeline } from "./local/resume.js";
export { type RunOptions, runPipeline } from "./local/run.js";
export { type Meanwhile, reconcile } from "./meanwhile.js";
export { branchOf, discardedRefOf, refPatternsOf, refsOf, rescuedRefOf, slugOf } from "./names.js";
export { parsed, perform } from "./perform/perform.js";
export type { GitSite, Site } from "./perform/site.js";
export { staffOf } from "./perform/staffing.js";
export { planStart } from "./preflight.js";
export { previewPipeline, type RunPreview } from "./preview.js";
export { liveRecords } from "./replay/records.js";
export { Replay } from "./replay/replay.js";
export type { CallRequest } from "./replay/request.js";
export { restore } from "./replay/restore.js";
export { type Pause, Paused, type RunError, type RunFinding, type RunResult } from "./result.js";
export { type Budget, changeSettings, type ResumableSettings, type RunSettings, type Settings } from "./settings.js";
export { type CleanOptions, type CleanResult, cleanRuns } from "./store/clean.js";
export { filesOf, isRunId, newRunId, runDirOf, type StateOptions, stateDirOf } from "./store/paths.js";
export { type Claim, claimRun, type Listeners, RunStore } from "./store/run-store.js";
export { cancelRun, listRuns, readRun, type StoredRun } from "./store/runs.js";
export { type RunState, RunView, type StartEvent } from "./store/view.js";
export { type RunUsage, type Spent, spentBudget, timeIsUp, type UsageTotal } from "./usage.js";
export { Guard } from "./workbench/guard.js";
export {
  isWithin,
  type OutsideWatch,
  pathsInside,
  realLocation,
  watchesOutside,
  watchOutside,
} from "./workbench/outside.js";
export { landingLock, type Target } from "./workbench/target.js";
export { Workbench } from "./workbench/workbench.js";

export type { Area, Change, ChangeKind } from "./change.js";
export { readExecutables } from "./executables.js";
export { Snapshot, type SnapshotOptions } from "./snapshot.js";

export type { Files } from "./files.js";
export { type ScriptedRoles, scriptedProviders } from "./providers.js";
export { edit, type ScriptedCall, type ScriptedReply, type ScriptedWorker, scripted, type Turn } from "./scripted.js";
export { type TempRepo, tempRepo } from "./temp-repo.js";

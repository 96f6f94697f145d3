// Node's own modules that take long to load. Importing them would add a sixth to the package's own import time.
import type { Hash } from "node:crypto";

export const childProcess = () => process.getBuiltinModule("node:child_process");
export const net = () => process.getBuiltinModule("node:net");

const crypto = () => process.getBuiltinModule("node:crypto");

export const createHash = (algorithm: string): Hash => crypto().createHash(algorithm);
export const randomBytes = (size: number): Buffer => crypto().randomBytes(size);
export const randomUUID = (): string => crypto().randomUUID();

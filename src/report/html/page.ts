import type { StoredRun } from "../../engine/index.js";

export const toHtml = ({ state }: StoredRun): string => `<!doctype html><title>Run</title><h1>${state.status}</h1>\n`;

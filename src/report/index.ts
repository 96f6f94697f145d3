export { type ReportFormat, renderReport } from "./render.js";

import { runPipeline } from "adversarial-kit";
import { portableFloor } from "./portable.js";

portableFloor(runPipeline);

#!/usr/bin/env node
import { main } from "./main.js";
import { attachToProcess } from "./terminal/process.js";

const argv = process.argv.slice(2);
const { io, exit } = attachToProcess(argv);
main(argv, io).then(exit);

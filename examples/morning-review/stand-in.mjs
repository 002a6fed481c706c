// Stands in for an agent CLI: does what prompts/review.md asks, and prints a structured reply. It calls no model.
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const [since] = /\d{4}-\d\d-\d\d/.exec(await text(process.stdin));
const open = readFileSync("tasks.md", "utf8").match(/(?<=- \[ \] ).+/g);

const say = open && `Review since ${since}. Still open: ${open.join("; ")}.`;
console.log(JSON.stringify({ structured_output: { say, wake: null } }));

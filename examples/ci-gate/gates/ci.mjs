// Raises a failing workflow once, and again only after it has passed: node ci.mjs WORKFLOWS.json
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

const memory = join(process.env.BF_STATE_DIR, "raised.json");
const raised = new Set(existsSync(memory) ? readJson(memory) : []);
const events = [];

// A run that is under way or was cancelled is neither a pass nor a failure.
for (const { name, conclusion } of readJson(process.argv[2])) {
  if (conclusion === "success") raised.delete(name);
  if (conclusion === "failure" && !raised.has(name) && events.length < 64) {
    raised.add(name);
    events.push({ key: `ci:${name}`, text: `The workflow ${name} failed` });
  }
}

// A plain write will do: unless bf saves these events, it puts the folder back.
writeFileSync(memory, JSON.stringify([...raised]));
console.log(JSON.stringify({ events }));

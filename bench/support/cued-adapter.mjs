// The stream adapter of the latency benchmark: node cued-adapter.mjs HARNESS…
// On a cue from the pipe `cues`, it streams a message or starts the harness itself, then says when it began.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { openPipe } from "./pipe.mjs";

const [harness, ...args] = process.argv.slice(2);
const cues = openPipe("cues");
const began = openPipe("began");
const text = "What needs my attention today?";

function stream(id) {
  const frame = JSON.stringify({ id, sender: "owner", conversation: "home", time: new Date().toISOString(), text });
  const start = process.hrtime.bigint();
  writeSync(1, `${frame}\n`);
  began.write(start);
}

function spawnBare() {
  const start = process.hrtime.bigint();
  const child = spawn(harness, args).on("close", () => began.write(start));
  child.stdin.end(text);
  child.stdout.resume();
}

process.stdin.on("end", () => process.exit(0)).resume();
for (let count = 1; ; count++) {
  if ((await cues.nextLine()) === "stream") stream(`m${count}`);
  else spawnBare();
}

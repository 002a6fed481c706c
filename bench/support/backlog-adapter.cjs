// A stream with a backlog: node backlog-adapter.cjs COUNT. It stays a hundred messages ahead of the
// answers, which it counts in the file `sent`, so that the queue never fills.
const fs = require("node:fs");

const count = Number(process.argv[2]);
const AHEAD = 100;
let printed = 0;

function printMore() {
  const allowed = Math.min(count, fs.statSync("sent").size + AHEAD);
  let lines = "";
  for (; printed < allowed; printed++) {
    // Each has a conversation of its own, or `cat` would echo, and so double, its history.
    const message = { id: `${printed}`, sender: "owner", conversation: `${printed}` };
    lines += `${JSON.stringify({ ...message, time: new Date().toISOString(), text: `Message ${printed}` })}\n`;
  }
  if (lines) process.stdout.write(lines);
}

setInterval(printMore, 100);
printMore();
process.stdin.resume().on("end", () => process.exit());

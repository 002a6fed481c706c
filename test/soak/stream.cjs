// A provider that hands over inbox.jsonl from the first message that was not acknowledged, one at a time.
const fs = require("node:fs");
const { createInterface } = require("node:readline");

const linesOf = (file) => fs.readFileSync(file, "utf8").split("\n").slice(0, -1);
const acknowledged = new Set(linesOf("acks"));
const unread = linesOf("inbox.jsonl").filter((line) => !acknowledged.has(JSON.parse(line).id));

createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, id } = JSON.parse(line);
  if (type === "ack") fs.appendFileSync("acks", `${id}\n`);
  if (unread.length > 0) console.log(unread.shift());
});

// A channel adapter for tests, over plain files in `provider/NAME/`: node provider.cjs NAME read|stream [START END]
// Like a real provider, its stream repeats whatever was not acknowledged and forgets whatever was.
const { appendFileSync, readFileSync, watch } = require("node:fs");
const { createInterface } = require("node:readline");

const [name, verb, start, end] = process.argv.slice(2);
const folder = `provider/${name}`;

const append = (file, value) => appendFileSync(`${folder}/${file}`, `${JSON.stringify(value)}\n`);
const rawLines = (file) => readFileSync(`${folder}/${file}`, "utf8").split("\n").slice(0, -1);
const values = (file) => rawLines(file).map((line) => JSON.parse(line));

function read() {
  append("reads.jsonl", { start, end });
  const inWindow = ({ time }) => Date.parse(time) >= Date.parse(start) && Date.parse(time) < Date.parse(end);
  console.log(JSON.stringify({ messages: values("inbox.jsonl").filter(inWindow) }));
}

function stream() {
  const confirmed = new Set(values("acks.jsonl").map((ack) => ack.id));
  const isConfirmed = (line) => confirmed.has(/"id":"(.*?)"/.exec(line)?.[1]);
  const backlog = rawLines("inbox.jsonl");
  let printed = backlog.length;
  const printNews = () => {
    const news = rawLines("inbox.jsonl").slice(printed);
    printed += news.length;
    for (const line of news) console.log(line);
  };
  for (const line of backlog.filter((line) => !isConfirmed(line))) console.log(line);
  watch(`${folder}/inbox.jsonl`, printNews);
  printNews();

  const frames = createInterface({ input: process.stdin });
  frames.on("line", (line) => {
    const frame = JSON.parse(line);
    append(frame.type === "ack" ? "acks.jsonl" : "resumes.jsonl", frame);
  });
  frames.on("close", () => process.exit(0));
}

({ read, stream })[verb]();

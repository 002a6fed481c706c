import { appendFileSync, readFileSync } from "node:fs";
import { agent, send } from "brainframe";

export const counter = agent("counter", { prompt: "{{input}}", command: ["sh", "harness.sh"] });

export async function main() {
  const marks = `${process.env.BF_STATE_DIR}/marks`;
  appendFileSync(marks, "x");
  const run = await counter("Count.", { key: "once", wait: true });
  const delivery = await send("chat", run.output(), { key: "once" });
  const runs = readFileSync(marks, "utf8").length;
  console.log(JSON.stringify({ job: run.id, answer: run.output(), delivery: delivery.id, runs }));
}

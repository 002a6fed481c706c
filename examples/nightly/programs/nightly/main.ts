import { readdirSync, readFileSync } from "node:fs";
import { agent, send } from "brainframe";

export const summarizer = agent("summarizer", {
  prompt: "Sum up this project's note in one line.",
  command: ["node", "stand-in.mjs"],
  // It changes nothing, so a run that a kill cuts off may be tried again unasked.
  idempotent: true,
});

export async function main() {
  // With the day in each key, a second run on the same day takes up where the first one ended.
  const day = process.env.BF_END?.slice(0, 10);
  const lines = [];
  for (const file of readdirSync("notes").filter((name) => name.endsWith(".md"))) {
    const run = await summarizer(readFileSync(`notes/${file}`, "utf8"), { key: `${day}/${file}`, wait: true });
    lines.push(`- ${run.output()}`);
  }
  const { state } = await send("outbox", [`Digest of ${day}`, ...lines].join("\n"), { key: day });
  console.log(`The digest of ${day} is ${state}.`);
}

// Plays the person at the far end of the channel: node write.mjs TEXT
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";

const text = process.argv.slice(2).join(" ");
if (!text) {
  console.error("Usage: node write.mjs TEXT");
  process.exit(2);
}

const message = { id: randomUUID(), sender: "owner", conversation: "home", time: new Date().toISOString(), text };
mkdirSync("mailbox", { recursive: true });
appendFileSync("mailbox/inbox.jsonl", `${JSON.stringify(message)}\n`);

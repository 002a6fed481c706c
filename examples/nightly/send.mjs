// The channel's adapter: adds a message to outbox.txt, and prints its receipt.
import { appendFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const { id, text } = await json(process.stdin);
appendFileSync("outbox.txt", `${text}\n`);
console.log(JSON.stringify({ id, conversation: "home" }));

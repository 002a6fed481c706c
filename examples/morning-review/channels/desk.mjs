// A channel that only sends: each delivery becomes a file in reviews/.
import { mkdirSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const { id, text } = await json(process.stdin);
mkdirSync("reviews", { recursive: true });
writeFileSync(`reviews/${encodeURIComponent(id)}.txt`, `${text}\n`);
console.log(JSON.stringify({ id, conversation: "desk" }));

// Stands in for Telegram on this machine: node server.mjs [PORT]
// Each line that you type is a message to the bot, and its answers are printed.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const arrivals = new EventEmitter();
let unconfirmed = [];
let lastId = Date.now();

const methods = {
  async getUpdates({ offset, timeout }) {
    unconfirmed = unconfirmed.filter((update) => update.update_id >= offset);
    const signal = AbortSignal.timeout(timeout * 1000);
    if (unconfirmed.length === 0) await once(arrivals, "update", { signal }).catch(() => {});
    return unconfirmed;
  },
  sendMessage({ text }) {
    console.log(`bot: ${text}`);
    return { message_id: ++lastId };
  },
};

const server = createServer(async (request, response) => {
  try {
    const result = await methods[request.url.slice(1)](await json(request));
    response.end(JSON.stringify({ ok: true, result }));
  } catch {
    response.writeHead(400).end(JSON.stringify({ ok: false, description: "Bad Request" }));
  }
});
await once(server.listen(Number(process.argv[2] ?? 8081), "127.0.0.1"), "listening");
console.error(`Listening on http://127.0.0.1:${server.address().port}`);

for await (const text of createInterface({ input: process.stdin })) {
  unconfirmed.push({ update_id: ++lastId, message: { from: { id: 1 }, chat: { id: 1 }, text } });
  arrivals.emit("update");
}

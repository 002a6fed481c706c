// The channel's adapter: delivers one message, and prints its receipt.
import { json } from "node:stream/consumers";
import { telegram } from "./telegram.mjs";

const { conversation, text } = await json(process.stdin);
const sent = await telegram("sendMessage", { chat_id: conversation, text });
console.log(JSON.stringify({ id: String(sent.message_id), conversation }));

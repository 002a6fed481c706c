// Stands in for an agent CLI: repeats the message, which follows the instructions. It calls no model.
import { text } from "node:stream/consumers";

const [, message] = (await text(process.stdin)).split("\n\n");
console.log(`You said: ${message.trim()}`);

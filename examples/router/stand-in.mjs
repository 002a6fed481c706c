// Stands in for an agent CLI: says who it is, and repeats the message, which follows the instructions. It calls no model.
import { text } from "node:stream/consumers";

const [, message] = (await text(process.stdin)).split("\n\n");
console.log(`${process.argv[2]} heard: ${message.trim()}`);

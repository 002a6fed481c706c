// Stands in for an agent CLI: counts a note's open tasks. It calls no model.
import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
const title = /^# (.+)/m.exec(prompt)?.[1] ?? "Untitled";
console.log(`${title}: ${prompt.split("- [ ]").length - 1} open`);

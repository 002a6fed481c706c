// Stands in for an agent CLI: looks for two unhappy words. It calls no model.
import { text } from "node:stream/consumers";

const isUnhappy = /\b(broken|late)\b/.test(await text(process.stdin));
console.log(JSON.stringify({ kind: isUnhappy ? "complaint" : "praise" }));

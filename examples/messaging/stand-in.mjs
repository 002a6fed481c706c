// Stands in for an agent CLI: reads the prompt on stdin and prints a structured reply. It calls no model.
import { text } from "node:stream/consumers";

const prompt = await text(process.stdin);
const [, context, message] = /\nContext:\n(.*?)\n\nMessage:\n(.*)/s.exec(prompt);
const { history = [] } = JSON.parse(context);

const say = `You said "${message.trim()}". Earlier messages in this conversation: ${history.length}.`;
console.log(JSON.stringify({ model: "stand-in", structured_output: { say, wake: null } }));

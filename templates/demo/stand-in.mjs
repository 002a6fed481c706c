// Stands in for an agent CLI: it reads the prompt and prints a structured reply. No model is involved.
import { readFileSync } from "node:fs";

const prompt = readFileSync(0, "utf8");
const message = /^Message: (.*)$/m.exec(prompt)[1];
const [, rule, principle] = /^- (pref-\S+) .*?\): (.*)$/m.exec(prompt) ?? [];
const reply = { say: `(stand-in) A model would now answer "${message}" 🎉`, wake: null, feedback: [], applied: [] };

if (rule) {
  reply.say = `(stand-in) My prompt now carries the rule "${principle}"`;
  reply.applied.push({ preference: rule, result: "applied" });
} else if (/emoji/i.test(message)) {
  reply.say = "(stand-in) Noted.";
  reply.feedback.push({ topic: "no-emoji", principle: "Write without emoji", stance: "supports", quote: message });
}

console.log(JSON.stringify(reply));

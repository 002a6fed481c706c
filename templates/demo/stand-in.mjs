// Stands in for an agent CLI: it reads the prompt and prints a structured reply, or with `in-words` plain text.
// No model is involved.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const HOUR = 3600;
const SCRIPTED = {
  "Find the notes on the boiler.": "`notes/house.md` says that it is serviced once a year.",
  "Plan my week.": `Here is a made-up week.

| When | What | To do first |
|---|---|---|
| Tomorrow | Dentist | Find the insurance card |
| In two days | Boiler service | **Not booked yet** |
| In three days | Train to the coast | Pack boots and a raincoat |

The kitchen tap still drips, says \`notes/house.md\`.`,
};

const prompt = readFileSync(0, "utf8");
const message = /^Message: (.*)$/m.exec(prompt)?.[1] ?? "";
const answer = `(stand-in) ${Object.hasOwn(SCRIPTED, message) ? SCRIPTED[message] : `A model would now answer "${message}"`}`;

/** Breaks off the first time, which leaves an uncertain job. A retry succeeds. */
function breakOffOnce() {
  if (existsSync("broke-off")) return;
  writeFileSync("broke-off", "");
  console.log("(stand-in) Filling in the booking form…");
  process.exit(1);
}

function structuredReply() {
  const reply = { say: `${answer} 🎉`, wake: null, feedback: [], applied: [], remind: [], unremind: [] };
  const [, errand] = /^Remind me to (.*?)\.?$/i.exec(message) ?? [];
  const [, rule, principle] = /^- (pref-\S+) .*?\): (.*)$/m.exec(prompt) ?? [];
  if (errand) {
    reply.say = "(stand-in) I will remind you in two hours, and look again in five.";
    reply.remind.push({ at: new Date(Date.now() + 2 * HOUR * 1000).toISOString(), text: `Time to ${errand}` });
    reply.wake = { in: 5 * HOUR, reason: "Ask whether it is done." };
  } else if (rule) {
    reply.say = `(stand-in) My prompt now carries the rule "${principle}"`;
    reply.applied.push({ preference: rule, result: "applied" });
  } else if (/emoji/i.test(message)) {
    reply.say = "(stand-in) Noted.";
    reply.feedback.push({ topic: "no-emoji", principle: "Write without emoji", stance: "supports", quote: message });
  }
  return reply;
}

if (message === "Book the boiler service.") breakOffOnce();
console.log(process.argv[2] === "in-words" ? answer : JSON.stringify(structuredReply()));

const VERBS = "avoid prefer keep name cite test sort wrap skip check".split(" ");
const THINGS = "imports errors titles commits tables links dates units lists drafts".split(" ");
const PLACES = "mail chat code docs slides notes reviews plans reports invoices".split(" ");
const WEEK = 7 * 86_400_000;

/** The files of a vault whose signals, all positive and from the last week, wait in the inbox, with their log. */
export function signalFiles({ signals, topics }) {
  const files = { "Brain/_brain.yaml": "schema_version: 1\n" };
  const start = Date.now() - WEEK;
  for (let number = 0; number < signals; number++) {
    const time = `${new Date(start + (number / signals) * WEEK).toISOString().slice(0, 19)}Z`;
    const [day, topic] = [time.slice(0, 10), topicOf(number % topics)];
    const id = `sig-${day}-${topic}-${2 + Math.floor(number / topics)}`;
    const payload = { signal: `[[${id}]]`, topic, sign: "positive", agent: "bench" };
    const log = `Brain/log/${day}`;
    files[`Brain/inbox/${id}.md`] = signalText({ id, time, topic });
    files[`${log}.jsonl`] ??= "";
    files[`${log}.jsonl`] += `${JSON.stringify({ ts: time, kind: "feedback", payload })}\n`;
    files[`${log}.md`] ??=
      `---\nkind: brain-log\ndate: ${day}\ntags: [brain, brain/log]\n---\n\n# Brain log — ${day}\n`;
    files[`${log}.md`] += `\n## ${time.slice(11)} — feedback\n${Object.entries(payload).map(bullet).join("")}`;
  }
  return files;
}

const bullet = ([key, value]) => `- ${key}: ${value}\n`;

function topicOf(number) {
  const digit = (place) => Math.floor(number / 10 ** place) % 10;
  return `${VERBS[digit(0)]}-${THINGS[digit(1)]}-in-${PLACES[digit(2)]}${Math.floor(number / 1000) || ""}`;
}

function signalText({ id, time, topic }) {
  return `---
kind: brain-signal
id: ${id}
created_at: "${time}"
tags: [brain, brain/signal, brain/topic/${topic}]
topic: ${topic}
signal: positive
agent: bench
principle: "Always ${topic.replaceAll("-", " ")}, unless asked otherwise."
---

## Raw

Please ${topic.replaceAll("-", " ")} from now on.
`;
}

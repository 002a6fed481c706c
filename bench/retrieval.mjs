// How well `bf search` finds the chat that answers a question of LoCoMo, whose licence keeps it out of this repository.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { scratchBrain } from "./support/brain.mjs";

// Questions of this category have no answer in the conversation.
const ADVERSARIAL = 5;

const [file, ...sampleIds] = process.argv.slice(2);
if (!file) {
  console.error("Usage: node bench/retrieval.mjs locomo10.json [SAMPLE_ID...]");
  process.exit(2);
}

const samples = JSON.parse(readFileSync(file, "utf8"));
const ranks = samples
  .filter(({ sample_id }) => sampleIds.length === 0 || sampleIds.includes(sample_id))
  .flatMap(ranksIn);
if (ranks.length === 0) {
  console.error(`No question was found. Choose from: ${samples.map(({ sample_id }) => sample_id).join(", ")}.`);
  process.exit(2);
}
const mean = (score) => (ranks.reduce((sum, rank) => sum + score(rank), 0) / ranks.length).toFixed(3);
console.log(
  `${ranks.length} questions: recall@5 ${mean((rank) => Number(rank <= 5))}, MRR ${mean((rank) => 1 / rank)}`,
);

function ranksIn({ conversation, qa }) {
  const brain = scratchBrain({}, notesOf(conversation));
  return qa
    .filter(({ category }) => category !== ADVERSARIAL)
    .map(({ question, evidence = [] }) => ({ question, wanted: notesCited(evidence) }))
    .filter(({ wanted }) => wanted.length > 0)
    .map(({ question, wanted }) => rankOf(brain, question, wanted));
}

function notesOf(conversation) {
  const notes = {};
  for (const [key, turns] of Object.entries(conversation)) {
    const chat = /^session_(\d+)$/.exec(key)?.[1];
    if (chat) notes[noteOf(chat)] = [`# ${conversation[`${key}_date_time`]}`, ...turns.map(lineOf)].join("\n\n");
  }
  return notes;
}

function lineOf({ speaker, text, blip_caption: caption }) {
  return `${speaker}: ${text}${caption ? ` [${caption}]` : ""}`;
}

/** `D3:7` is the seventh turn of the third chat. */
function notesCited(evidence) {
  return [...evidence.join().matchAll(/D(\d+):/g)].map(([, chat]) => noteOf(chat));
}

function noteOf(chat) {
  return `notes/chat-${chat}.md`;
}

/** The place of the first wanted note among ten results, or Infinity. */
function rankOf(brain, question, wanted) {
  const [program, ...args] = brain.command(["search", "--limit", "10", "--", question]);
  const { items } = JSON.parse(execFileSync(program, args, { cwd: brain.root, env: brain.env }));
  return items.findIndex(({ ref }) => wanted.includes(ref)) + 1 || Infinity;
}

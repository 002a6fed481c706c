// A channel adapter over plain files: node mailbox.mjs send | read START END | stream
// Messages are the lines of mailbox/inbox.jsonl, and each answer becomes a file in mailbox/outbox/.
import { appendFileSync, mkdirSync, readFileSync, renameSync, watch, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const inbox = "mailbox/inbox.jsonl";
const outbox = "mailbox/outbox";
const defaultConversation = "home";
// Who may reach the assistant is the adapter's decision. Brainframe admits whatever it prints.
const allowedSenders = new Set(["owner"]);

/** Delivers one answer and prints its receipt. A retry has the same id, so it replaces the file and adds none. */
async function send() {
  const { id, text, conversation } = await json(process.stdin);
  const draft = `${outbox}/.${id}`;
  writeFileSync(draft, `${text}\n`);
  renameSync(draft, `${outbox}/${id}.txt`);
  print({ id, conversation: conversation || defaultConversation });
}

/** Prints every message of the window, which includes its start and not its end. */
function read(start, end) {
  const inWindow = ({ time }) => Date.parse(time) >= Date.parse(start) && Date.parse(time) < Date.parse(end);
  print({ messages: messagesAfter(0).filter(inWindow) });
}

/** Prints messages as they arrive, until Brainframe closes stdin. */
async function stream() {
  for await (const line of createInterface({ input: process.stdin })) {
    const frame = JSON.parse(line);
    // An "ack" frame says that a message is saved: the moment to confirm it to a provider. A file needs no such thing.
    if (frame.type === "resume") follow(frame);
  }
}

/** Goes on after `cursor`, the last message that Brainframe saved, and leaves out what is older than `since`. */
function follow({ since, cursor }) {
  let position = Number(cursor ?? 0);
  const printNews = () => {
    for (const message of messagesAfter(position)) {
      if (Date.parse(message.time) >= Date.parse(since)) print(message);
      position = Number(message.cursor);
    }
  };
  // Watching begins before the first look, so no message falls between the two.
  watch(inbox, { persistent: false }, printNews);
  printNews();
}

/** The allowed messages after a line of the inbox, each with its line number as its cursor. */
function messagesAfter(lineNumber) {
  // What follows the last line break is still being written.
  const lines = readFileSync(inbox, "utf8").split("\n").slice(lineNumber, -1);
  const messages = lines.flatMap((line, index) => parseLine(line, lineNumber + index + 1));
  return messages.filter((message) => allowedSenders.has(message.sender));
}

/** One bad line must not hold up those after it. Stderr goes to the brain's logs/. */
function parseLine(line, lineNumber) {
  try {
    return [{ ...JSON.parse(line), cursor: String(lineNumber) }];
  } catch {
    console.error(`${inbox}:${lineNumber} is not JSON; skipped`);
    return [];
  }
}

function print(value) {
  console.log(JSON.stringify(value));
}

const [verb, ...args] = process.argv.slice(2);
const action = { send, read, stream }[verb];
if (!action) {
  console.error("Usage: node mailbox.mjs send | read START END | stream");
  process.exit(2);
}
mkdirSync(outbox, { recursive: true });
appendFileSync(inbox, "");
await action(...args);

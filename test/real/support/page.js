// A page of the manual as a list of things to do. Its code blocks are the steps, by their language:
//   console  commands after `$ `, each with all that it prints
//   text     a chat, whose lines start with who writes them
//   yaml     lines for bf.yaml
// Any other block belongs to the sentence before it, and the test says what a reader does about that sentence.
import fs from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { repository } from "../../support/brain.js";

export const readPage = (name) => fs.readFileSync(join(repository, "docs", name), "utf8");

/** Gives `{kind, text}` for each block and paragraph, and a step of its own for each command. */
export function stepsOf(markdown) {
  return marked.lexer(markdown).flatMap(({ type, lang, text }) => {
    if (type === "paragraph") return { kind: "prose", text };
    if (type !== "code") return [];
    if (lang === "console") return text.split(/^\$ /m).slice(1).map(commandOf);
    if (lang === "text") return { kind: "chat", text, exchanges: exchangesOf(text) };
    return { kind: lang === "yaml" ? "settings" : "other", text };
  });
}

function commandOf(text) {
  const [command, ...output] = text.split("\n");
  return { kind: "command", text: command, output: output.join("\n") };
}

/** Each thing that a person does, with the `messages` that come of it and the model's `answers` among them. */
function exchangesOf(chat) {
  const exchanges = [];
  let previous;
  for (const entry of chat.split(/\n(?=\S)/)) {
    const [, speaker, text] = /^(?:(\w+): +)?(.*)$/s.exec(entry.trim());
    const { messages, answers } = exchanges.at(-1) ?? {};
    if (speaker === "model") answers.push(text);
    // A receipt is the end of the model's message.
    if (speaker === "bf" && previous === "model") messages.push(`${messages.pop()}\n${text}`);
    else if (speaker === "bf" || speaker === "model") messages.push(text);
    else exchanges.push({ person: speaker ?? "you", text, messages: [], answers: [] });
    previous = speaker;
  }
  return exchanges;
}

/** Throws unless `actual` is what the page shows. There, `…` stands for any text, and spacing does not count. */
export function requireAsShown(actual, shown, step) {
  const spaced = (text) => text.replace(/\s+/g, " ").trim();
  const parts = shown.split("…").map((part) => spaced(part).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (new RegExp(`^${parts.join(".*")}$`).test(spaced(actual))) return;
  throw new Error(`After "${step}", the page shows:\n${shown}\n\nBut there came:\n${actual}`);
}

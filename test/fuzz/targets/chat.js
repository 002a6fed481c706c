import assert from "node:assert/strict";
import { marked } from "marked";
import { parseCommand } from "../../../src/runtime/intake/command-syntax.ts";
import { eventOf } from "../../../src/runtime/intake/webhooks/event.ts";
import { spellOut } from "../../../src/runtime/questions/call-text.ts";
import { questionMessage } from "../../../src/runtime/questions/chat-message.ts";
import { KIB, MIB } from "../../../src/system/text.ts";

const CONTENT_TYPES = [undefined, "application/json", "application/x-www-form-urlencoded", "text/plain; charset=", ";"];

export default {
  "a chat command": {
    pieces: [
      "/allow",
      "/answer",
      "/stop",
      "/",
      "@bot",
      " ",
      "ab12",
      "\n",
      "\n> ",
      "```",
      "\n-- \n",
      "On Monday, Sam wrote:",
    ],
    samples: ["/allow ab12", "/answer ab12 Friday,\nat eight\n\n> Which day?", "/schedules drop brief"],
    limit: 256 * KIB,
    check(text) {
      const command = parseCommand(text);
      if (!command) return;

      assert(text.trimStart().startsWith("/"));
      assert.match(command.name, /^[a-z\d_]+$/);
      assert.equal(parseCommand(`> ${text}`), undefined);
    },
  },

  "a question shows a command whole, and only as code": {
    pieces: [
      "`",
      "```",
      "~~~",
      "\n",
      "[a](http://a.test)",
      "<b>",
      "**",
      "\u202e",
      "⟨U+0041⟩",
      "/allow ab12",
      "rm -r ~",
    ],
    limit: 256 * KIB,
    check(command) {
      const request = { kind: "call", call: { name: "Bash", args: { command } }, why: command };
      const job = { kind: "input", request: { channel: "chat", message: { sender: command, text: command } } };

      const { text, document } = questionMessage({ id: "ab12", agent: "helper", request }, job, true);

      const tokens = [];
      marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
      const shown = document?.text.slice(0, -1) ?? tokens.find(({ type }) => type === "code").text;
      assert.equal(shown.trim(), spellOut(command).trim());
      assert.deepEqual(
        tokens.filter(({ type }) => ["link", "html", "strong", "em", "del"].includes(type)),
        [],
      );
    },
  },

  "a webhook's body": {
    pieces: ["payload", "=", "&", "%", "%ff", "%7B", "+", "a[]", "__proto__", '{"a":1}'],
    limit: MIB,
    check(text, number) {
      const [body, type] = [Buffer.from(text), CONTENT_TYPES[number % CONTENT_TYPES.length]];

      const event = eventOf({ "content-type": type }, body);

      const mayBeForm = type?.endsWith("urlencoded") && text.includes("=");
      if (!mayBeForm)
        assert.equal(event.body.toString().replace(/^\uFEFF+/, ""), body.toString().replace(/^\uFEFF+/, ""));
    },
  },
};

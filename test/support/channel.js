import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./brain.js";
import { until } from "./wait.js";

/** The bf.yaml block of a channel that is served by provider.cjs and provider-send.sh. */
export function channelConfig(name = "chat", { idempotent = false } = {}) {
  const adapter = ["node", join(repository, "test/support/provider.cjs"), name];
  return {
    send: { command: ["sh", join(repository, "test/support/provider-send.sh"), name], idempotent },
    read: { command: [...adapter, "read", "{{start}}", "{{end}}"] },
    stream: { command: [...adapter, "stream"] },
  };
}

/** The far side of that channel: what people write, and what they are sent. */
export function openProvider(brain, name = "chat") {
  const file = (leaf) => `provider/${name}/${leaf}`;
  brain.write(file("inbox.jsonl"), "");
  brain.write(file("acks.jsonl"), "");
  let count = 0;
  const provider = {
    /** Puts a message in the inbox and returns it. */
    say(text, fields = {}) {
      count += 1;
      const time = new Date(brain.now()).toISOString();
      const message = { id: `m${count}`, sender: "owner", conversation: "home", time, text, ...fields };
      provider.frame(JSON.stringify(message));
      return message;
    },
    frame: (line) => appendFileSync(brain.path(file("inbox.jsonl")), `${line}\n`),
    /** How sends go wrong from now on: "refuse", "lose-receipt", "hang", or "" for not at all. */
    trouble: (kind) => brain.write(file("trouble"), kind),
    sent: () => brain.lines(file("sent.jsonl")),
    tries: () => brain.lines(file("tries.jsonl")),
    acks: () => brain.lines(file("acks.jsonl")),
    reads: () => brain.lines(file("reads.jsonl")),
    resumes: () => brain.lines(file("resumes.jsonl")),
    /** Waits until `wanted` messages were sent, and gives all that were. */
    received: (wanted) => until(() => provider.sent().length >= wanted && provider.sent()),
    acknowledged: (wanted) => until(() => provider.acks().length >= wanted && provider.acks()),
  };
  return provider;
}

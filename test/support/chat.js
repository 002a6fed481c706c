import { createBrain } from "./brain.js";
import { channelConfig, openProvider } from "./channel.js";
import { assistantConfig, openHarness } from "./harness.js";
import { queueOf } from "./queue-file.js";

export const streamInput = (name = "chat") => ({ channel: { name, mode: "stream" } });
export const readInput = (name = "chat") => ({ channel: { name, mode: "read", every: 60 } });

/**
 * A brain whose assistant `helper` listens to the stream of the channel `chat`, and posts there.
 * `assistant`, `send`, `read` and `stream` amend their blocks; `assistants` adds others by name; the rest is bf.yaml.
 */
export function createChat({ assistant, assistants = {}, send, read, stream, channels = {}, ...rest } = {}) {
  const adapter = channelConfig("chat");
  const chat = {
    send: { ...adapter.send, ...send },
    read: { ...adapter.read, ...read },
    stream: { ...adapter.stream, ...stream },
  };
  const declared = Object.entries({ helper: { inputs: [streamInput()], post: "chat", ...assistant }, ...assistants });
  const config = {
    channels: { chat, ...channels },
    assistants: Object.fromEntries(declared.map(([name, settings]) => [name, assistantConfig(name, settings)])),
    ...rest,
  };
  const brain = createBrain(config);
  const harnesses = Object.fromEntries(declared.map(([name]) => [name, openHarness(brain, name)]));

  return {
    brain,
    provider: openProvider(brain),
    harness: harnesses.helper,
    harnesses,
    /** Saves bf.yaml after `change` has amended it in place. */
    edit(change) {
      change(config);
      brain.configure(config);
    },
    queue: () => queueOf(brain),
    /** Runs `helper` by hand. */
    run: (text, options) => brain.bf(["run", "helper", "--stdin"], { stdin: text, ...options }),
    /** Lets a minute pass, then runs one `bf update`. When it returns, whatever has not started is being held. */
    poll(args = [], options = {}) {
      brain.advance(61);
      return brain.bf(["update", ...args], options);
    },
  };
}

/** The same brain with a batch input instead, which has already been seen once. */
export async function createPolledChat({ assistant, ...rest } = {}) {
  const chat = createChat({ assistant: { inputs: [readInput()], ...assistant }, ...rest });
  await chat.brain.json(["update"]);
  return chat;
}

export const texts = (items) => items.map((item) => item.text);

/** The states of queue rows, in alphabetical order. */
export const states = (rows) => rows.map((row) => row.state).sort();

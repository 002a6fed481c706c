import { createBrain } from "./brain.js";
import { channelConfig, openProvider } from "./channel.js";
import { streamInput } from "./chat.js";
import { assistantConfig, openHarness } from "./harness.js";
import { until } from "./wait.js";

/** The line of a main.ts that declares an agent played by harness.sh. `more` is code for further options. */
export function agentSource(name, more = "") {
  const command = JSON.stringify(assistantConfig(name).command);
  return `export const ${name} = agent("${name}", { prompt: "{{input}}\\n{{context}}", command: ${command}, ${more} });`;
}

export const mainSource = (...lines) => ['import { agent } from "brainframe";', ...lines].join("\n");

/** A brain whose chat listens to the channel `chat`. `files` go in programs/chat/; by default `helper` answers. */
export function createChatProgram(files = {}, config = {}) {
  const brain = createBrain({ channels: { chat: channelConfig() }, chat: { inputs: [streamInput()] }, ...config });
  const provider = openProvider(brain);
  const write = (file, source) => brain.write(`programs/chat/${file}`, source);
  const main = mainSource(agentSource("helper"), "export const handle = () => helper;");
  for (const [file, source] of Object.entries({ "main.ts": main, ...files })) write(file, source);
  let watch;
  let count = 0;

  return {
    brain,
    provider,
    write,
    harness: openHarness(brain),
    async watch() {
      watch = await brain.watch();
      count = 0;
      return watch;
    },
    /** Sends a message to the running watch, by default in a conversation of its own, and gives how its job ended. */
    async ask(text, conversation = `about ${text}`) {
      const { id } = provider.say(text, { conversation });
      const endings = () =>
        watch.events({ event: "job" }).filter(({ state }) => !["queued", "running"].includes(state));
      const index = count++;
      const { job, state, error } = await until(() => endings()[index]);
      const sent = state === "done" && (await until(() => provider.sent().find(({ reply_to }) => reply_to === id)));
      return { job, state, error, text: sent ? sent.text : undefined };
    },
    /** Sends one message with `bf chat --stdin`. */
    type: (text, ...args) => brain.bf(["chat", "--stdin", ...args], { stdin: text }),
    /** What each point did in a job, as "TURN POINT: OUTCOME". */
    async trace(job) {
      const { trace } = await brain.json(["program", "trace", job]);
      return trace.map(({ turn, point, outcome, error }) => `${turn} ${point}: ${error ?? outcome}`);
    },
  };
}

/** A main.ts whose `handle` answers in each of its forms, right and wrong, as the message asks. */
export const router = mainSource(
  agentSource("helper"),
  agentSource("triage"),
  `export async function handle({ text, chatId, userId }: import("brainframe").Message) {
    if (text === "by name") return "triage";
    if (text === "rewrite") return { agent: triage, message: userId + " in " + chatId };
    if (text === "undeclared") return "triag";
    if (text === "nobody") return;
    if (text === "throw") throw new TypeError("no way");
    if (text === "exit") process.exit(0);
    return helper;
  }`,
);

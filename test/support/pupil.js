import { readdirSync } from "node:fs";
import { parse } from "yaml";
import { createBrain } from "./brain.js";
import { channelConfig, openProvider } from "./channel.js";

// Keeps its prompt, runs the file `deed.sh`, and prints the file `reply.json`.
const harness = ["sh", "-c", "cat >prompt.txt; sh deed.sh >deeds.txt 2>&1; cat reply.json"];

export const CORRECTION = "Please drop the emoji";

/** An item of a reply's `feedback`. */
export function remark(fields) {
  return { topic: "no-emoji", principle: "Write without emoji", stance: "supports", quote: CORRECTION, ...fields };
}

/**
 * A brain whose assistants learn, and whose owner is `owner` on the channel `chat`. Its clock starts at noon.
 * `assistants` gives the settings of each beyond that.
 */
export function createPupil(assistants = { helper: {} }, config = {}) {
  const common = { prompt: "prompt.md", command: harness, reply: { path: "" }, learn: true };
  const declared = Object.entries(assistants).map(([name, settings]) => [name, { ...common, ...settings }]);
  const brain = createBrain(
    {
      owners: ["chat:owner"],
      channels: { chat: channelConfig() },
      assistants: Object.fromEntries(declared),
      ...config,
    },
    { "prompt.md": "{{input}}", "deed.sh": "" },
  );
  brain.setClock("2027-03-01T12:00:00Z");

  function filesIn(folder, ending) {
    const names = brain.exists(folder) ? readdirSync(brain.path(folder)) : [];
    return names.filter((name) => name.endsWith(ending)).map((name) => `${folder}/${name}`);
  }
  const notesIn = (folder) =>
    filesIn(`Brain/${folder}`, ".md").map((file) => parse(brain.read(file).split("---\n")[1]));
  const logged = (kind) =>
    filesIn("Brain/log", ".jsonl")
      .flatMap((file) => brain.lines(file))
      .filter((event) => event.kind === kind)
      .map((event) => event.payload);

  const pupil = {
    brain,
    provider: openProvider(brain),
    /** What the harness replies from now on. */
    replies(members) {
      brain.write("reply.json", JSON.stringify({ say: "Noted.", wake: null, feedback: [], applied: [], ...members }));
    },
    /** The shell script that the harness runs first from now on. */
    does: (script) => brain.write("deed.sh", script),
    /** The owner writes at the terminal. The run must succeed. */
    tell: (stdin, options) => brain.json(["run", "helper", "--stdin"], { stdin, ...options }),
    /** Makes a confirmed rule by hand. */
    rule: (topic, sign = "positive") =>
      brain.json([
        ...["brain", "feedback", "--json", "--force-confirmed"],
        ...["--topic", topic, "--signal", sign, "--principle", `Mind ${topic}`],
      ]),
    prompt: () => brain.read("prompt.txt"),
    log: () => brain.read("logs/helper.log"),
    signals: () => [...notesIn("inbox"), ...notesIn("inbox/processed")],
    rules: () => notesIn("preferences").map(({ id }) => id),
    evidence: () => logged("apply-evidence"),
    logged,
  };
  pupil.replies({});
  return pupil;
}

export const listening = { inputs: [{ channel: { name: "chat", mode: "stream" } }] };

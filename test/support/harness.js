import { rmSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./brain.js";
import { until } from "./wait.js";

/** The bf.yaml block of an assistant that is played by harness.sh. */
export function assistantConfig(name = "helper", settings = {}) {
  const command = ["sh", join(repository, "test/support/harness.sh"), name];
  return { prompt: `prompts/${name}.md`, command, ...settings };
}

/** The controls of that harness. Each behaviour applies to one input, or to every run when none is given. */
export function openHarness(brain, name = "helper") {
  const file = (leaf) => `harness/${name}/${leaf}`;
  const flag = (behaviour, input) => file(input === undefined ? behaviour : `${behaviour}.${input}`);
  const turnOn = (behaviour) => (input) => brain.write(flag(behaviour, input), "");
  const turnOff = (behaviour) => (input) => rmSync(brain.path(flag(behaviour, input)));
  brain.write(`prompts/${name}.md`, "{{input}}\n{{context}}\n");
  brain.write(file("runs.jsonl"), "");

  const runs = () =>
    brain.lines(file("runs.jsonl")).map((run) => withPrompt(run, brain.read(file(`prompt.${run.pid}`))));
  return {
    hold: turnOn("hold"),
    release: turnOff("hold"),
    fail: turnOn("fail"),
    mend: turnOff("fail"),
    /** Exits 0 without an answer. */
    mute: turnOn("mute"),
    /** Leaves behind a helper process that ignores SIGTERM. */
    litter: turnOn("litter"),
    /** Every start so far: `{job, trigger, pid, helper, prompt, input, context}`. */
    runs,
    inputs: () => runs().map((run) => run.input),
    /** Waits for the `count`th start, and gives it. */
    started: (count = 1) => until(() => runs()[count - 1]),
  };
}

function withPrompt(run, prompt) {
  return {
    ...run,
    prompt,
    input: prompt.split("\n")[0],
    get context() {
      return JSON.parse(prompt.slice(prompt.indexOf("{"), prompt.lastIndexOf("}") + 1));
    },
  };
}

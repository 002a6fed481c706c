import { createBrain } from "./brain.js";
import { channelConfig, openProvider } from "./channel.js";
import { afterTest } from "./cleanup.js";
import { assistantConfig, openHarness } from "./harness.js";

/** The first lines of a test's program: the API, an agent played by harness.sh, and two ways to report. */
export const preamble = `
import fs from "node:fs";
import { agent, program, RunError, send } from "brainframe";
import { z } from "zod";
export const helper = agent("helper", {
  prompt: "{{input}}\\n{{context}}",
  command: ${JSON.stringify(assistantConfig().command)},
});
const print = (value) => console.log(JSON.stringify(value));
const failureOf = async (action) => {
  try {
    await action();
  } catch (error) {
    return { isRunError: error instanceof RunError, message: error.message, state: error.state, runId: error.runId };
  }
};
`;

/** A brain with the channel `chat`, and a program `job` whose `main()` has this body. */
export function createCaller(body, { config, files } = {}) {
  const main = `${preamble}\nexport async function main() {\n${body}\n}\n`;
  const brain = createBrain(
    { channels: { chat: channelConfig() }, ...config },
    { "programs/job/main.ts": main, ...files },
  );
  return {
    brain,
    harness: openHarness(brain),
    provider: openProvider(brain),
    /** Runs it to its end, and gives the one value that it printed. */
    run: () => brain.json(["program", "run", "job"]),
    start: () => brain.start(["program", "run", "job"]),
  };
}

/** A detached program is nobody's child, so the test has to stop it. Call this before starting a watch. */
export function stopAfterTest(brain, program) {
  afterTest(() => brain.json(["program", "stop", program]));
}

/** A program's row in `bf program list`. */
export async function programStatus(brain, program) {
  const { programs } = await brain.json(["program", "list"]);
  return programs.find(({ name }) => name === program);
}

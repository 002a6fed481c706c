// Brains with a live agent on a real CLI, and what tests need to see of them.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, vi } from "vitest";
import { shellQuote } from "../../../src/system/environment.ts";
import { streamInput, texts } from "../../support/chat.js";
import { createChatProgram } from "../../support/chat-program.js";
import { conversing, createControlled, OWNERS } from "../../support/control.js";
import { install } from "../../support/one-assistant.js";
import { allDelivered, withQueueFile } from "../../support/queue-file.js";
import { isAlive, until } from "../../support/wait.js";
import { requireComponent } from "../components.mjs";
import { said } from "./driver-contract.js";

export { allDelivered };

export const shopServer = fileURLToPath(new URL("shop-server.mjs", import.meta.url));

/** The settings that make the assistant of a test's chat a live one. */
export function liveAssistant({ harness }, settings) {
  return { command: undefined, harness, live: true, tools: ["Bash"], ...settings };
}

/** A chat with such an assistant, which has `control`. */
export function liveChat(driver, settings, config) {
  const chat = createControlled({ ...config, assistant: liveAssistant(driver, settings) });
  chat.brain.write("prompts/helper.md", "Answer the owner.");
  return connectLive(driver, chat, settings?.learn && { feedback: [], applied: [] });
}

/** A chat program whose live agent has the sub-agent `helper`. `files` go in its folder. */
export function liveProgram(driver, files) {
  const { harness } = driver;
  const main = `import { agent } from "brainframe";
    const helper = agent("helper", { harness: "${harness}", prompt: "Help." });
    const settings = { harness: "${harness}", live: true, tools: ["Bash"], prompt: "Answer the owner." };
    export const main = agent("main", { ...settings, agents: [helper] });
    export const handle = () => main;`;
  const config = { owners: OWNERS, chat: { inputs: [streamInput()], control: true } };
  const { brain, provider } = createChatProgram({ "main.ts": main, ...files }, config);
  return connectLive(driver, { brain, provider, ...conversing(provider) });
}

/**
 * Connects a chat's brain to the CLI, and adds to the chat:
 * - `model`, and `will(...turns)`, which adds to what it does next; with nothing left, it refuses
 * - `reply(say)`: the turn that answers, with `members` beside
 * - `exchange(text, ...turns)`: has the model do `turns` and then answer, and gives its last request
 * - `starts()`: each start of the CLI, as `{pid, args}`
 * - `watchHandovers()`: comes before the CLI starts, and gives a function that waits until it holds that many messages
 */
export async function connectLive(driver, chat, members) {
  const steps = [];
  const next = (request) => {
    const step = steps.shift() ?? driver.turn.error(400, "The test expected no further request.");
    return typeof step === "function" ? step(request) : step;
  };
  const model = await driver.connect(chat.brain, [next]);
  const will = (...turns) => steps.push(...turns);
  const reply = (say) => driver.turn.reply({ ...said(say), ...members });
  async function exchange(text, ...turns) {
    const answer = `Answer ${model.requests.length}.`;
    will(...turns, reply(answer));
    const message = chat.provider.say(text);
    const replies = () => texts(chat.repliesTo(message));
    await vi.waitFor(() => expect(replies(), replies().join("\n")).toContain(answer), { timeout: 30_000 });
    return model.requests.at(-1);
  }
  const starts = recordStarts(chat.brain, driver.harness);
  return { ...chat, model, will, reply, exchange, starts, watchHandovers: () => watchHandovers(driver, chat.brain) };
}

function recordStarts(brain, harness) {
  const program = join(brain.bin, harness);
  const folder = join(brain.scratch, "starts");
  fs.mkdirSync(folder);
  fs.renameSync(program, `${program}-real`);
  install(brain, harness, `printf '%s ' "$@" > '${folder}'/$$\nexec '${program}-real' "$@"`);
  const read = (pid) => ({ pid: Number(pid), args: fs.readFileSync(join(folder, pid), "utf8") });
  return () => fs.readdirSync(folder).map(read);
}

/** A turn that the model gives only after `release`. `reached` resolves once it has been asked. */
export function heldTurn(turn) {
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve(turn);
  });
  let request;
  const step = (given) => {
    request = given;
    return released;
  };
  return { step, release, reached: () => until(() => request) };
}

/** A shell command that runs until `release`. `started` gives its process's id. */
export function heldCommand(brain, name = "held") {
  const [pid, go] = [`${name}.pid`, `${name}.go`].map((file) => brain.path(file));
  brain.write(`${name}.sh`, `echo $$ > '${pid}'\nuntil [ -e '${go}' ]; do sleep 0.1; done\necho Waited it out.\n`);
  return {
    command: `sh ${name}.sh`,
    started: () => until(() => fs.existsSync(pid) && Number(fs.readFileSync(pid, "utf8"))),
    release: () => fs.writeFileSync(go, ""),
  };
}

/** By the CLI's own word: its `countQueued`, or else each `acknowledgement` that it prints. */
function watchHandovers({ harness, countQueued, acknowledgement }, brain) {
  if (countQueued) return (count) => until(() => countQueued(brain) >= count);
  const printed = copyOutput(brain, harness);
  return (count) => until(() => printed().split(acknowledgement).length > count);
}

/** The CLI keeps its place as the child of bf, which a pipeline would take from it. */
function copyOutput(brain, harness) {
  const [program, copy] = [join(brain.bin, harness), join(brain.scratch, "printed")];
  fs.writeFileSync(copy, "");
  fs.renameSync(program, `${program}-copied`);
  const script = `exec "$0" "$@" > >(exec '${requireComponent("tee")}' -a '${copy}')`;
  install(brain, harness, `exec '${requireComponent("bash")}' -c ${shellQuote(script)} '${program}-copied' "$@"`);
  return () => fs.readFileSync(copy, "utf8");
}

/** What a provider could cache of a request, in order: its tools, its instructions, and each block of each message. */
export function piecesOf({ body: { tools, system, instructions, messages, input } }) {
  const blocksIn = ({ role, content, ...item }) => {
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [item]);
    return blocks.map((block) => ({ role, block }));
  };
  const pieces = [tools, system ?? instructions, ...(messages ?? input).flatMap(blocksIn)];
  const withoutMarks = (key, value) => (key === "cache_control" || key === "id" ? undefined : value);
  return pieces.map((piece) => JSON.parse(JSON.stringify(piece ?? null, withoutMarks)));
}

/** The processes below this one, as `{pid, args}`. */
export function descendantsOf(ancestor) {
  const listing = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  const all = [...listing.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)];
  const below = (parent) =>
    all
      .filter(([, , ppid]) => Number(ppid) === parent)
      .flatMap(([, pid, , args]) => [{ pid: Number(pid), args }, ...below(Number(pid))]);
  return below(ancestor);
}

export function allEnded(processes) {
  return until(() => !processes.some(({ pid }) => isAlive(pid)));
}

/** Kills each with its group, and resolves once its parent has seen that, which a zombie's has not. */
export async function killAll(processes) {
  for (const { pid } of processes) process.kill(-pid, "SIGKILL");
  await until(() => processes.every(({ pid }) => spawnSync("ps", ["-p", String(pid)]).status !== 0));
}

/** The files in which the CLI keeps a session that holds these words. */
export function sessionFiles(brain, words) {
  const files = fs.readdirSync(brain.env.HOME, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return files.map((name) => join(brain.env.HOME, name)).filter((file) => fs.readFileSync(file).includes(words));
}

/** One member of Usage, summed over all jobs. No command shows tokens. */
export async function charged(brain, member) {
  const { state_dir } = (await brain.bf(["status"])).json;
  const sum = `SELECT sum(CAST(content AS TEXT) ->> '${member}') FROM bodies WHERE name = 'usage'`;
  return withQueueFile(state_dir, (database) => database.value(sum));
}

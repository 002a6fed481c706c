// An assistant on Telegram under `bf watch`, which answers each message after one command.
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { requireComponent } from "../../test/real/components.mjs";
import { bfScript } from "../../test/support/brain.js";
import { createTelegramChat } from "../../test/support/telegram.js";
import { until } from "../../test/support/wait.js";
import { DRIVERS } from "./live-chat.js";
import { openPipe } from "./pipe.mjs";

const COMMAND = "echo > started";
const ANSWER = "Done.";

/** `harness` is the name of a CLI, or "command". `movesClock` is for a chat that is not timed. */
export async function openActingChat(harness, settings, { movesClock, config } = {}) {
  const { brain, telegram } = await createTelegramChat({ assistant: assistantOf(harness, settings), ...config });
  // The tests' clock reads a file.
  if (!movesClock) brain.command = (args) => [process.execPath, bfScript, ...args];
  for (const name of ["bwrap", "socat"]) symlinkSync(requireComponent(name), join(brain.bin, name));
  mkdirSync(brain.path("workspace"));
  execFileSync("mkfifo", [brain.path("workspace/started")]);
  const started = openPipe(brain.path("workspace/started"));
  const model = harness === "command" ? undefined : await connectModel(brain, harness);
  const watch = await brain.watch();
  await until(() => telegram.isPolled);
  const answers = () => telegram.shown.filter(({ text }) => text === ANSWER).length;

  /** Sends a message. Each of the promises gives the time of that moment. */
  function begin(members) {
    const [answered, shown] = [answers(), telegram.shown.length];
    const requested = model?.nextTurn();
    const sent = performance.now();
    telegram.say(members ? "@test_bot Go." : "Go.", members);
    return {
      sent,
      requested,
      commandStart: () => started.nextLine().then(() => performance.now()),
      question: () => until(() => telegram.shown.slice(shown).find((message) => message.reply_markup)),
      end: () => until(() => answers() > answered && isIdle(watch)),
    };
  }

  return { brain, telegram, watch, begin };
}

function assistantOf(harness, settings) {
  if (harness === "command") {
    const script = `${settings.sandbox ? "" : "cd workspace; "}${COMMAND}; cat > /dev/null; echo ${ANSWER}`;
    return { command: ["sh", "-c", script], ...settings };
  }
  return { command: undefined, harness, tools: ["Bash"], ...(!settings.sandbox && { cwd: "workspace" }), ...settings };
}

/** `nextTurn` has the model run the command and then answer. */
async function connectModel(brain, harness) {
  const { connect, turn } = DRIVERS[harness];
  let steps = [];
  const reply = turn.reply({ say: ANSWER, wake: null });
  await connect(brain, [() => steps.shift()?.() ?? reply]);
  const nextTurn = () =>
    new Promise((resolve) => {
      steps = [
        () => {
          resolve(performance.now());
          return turn.shell(COMMAND);
        },
      ];
    });
  return { nextTurn };
}

function isIdle(watch) {
  const count = (state) => watch.events({ event: "job", state }).length;
  return count("done") >= watch.events({ event: "started" }).length;
}

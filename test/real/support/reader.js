// Someone who does what a page of the manual says: in a real shell, not as root, with a phone and the real Claude Code.
import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { parse } from "yaml";
import { replaceKey } from "../../../src/config/yaml-edit.ts";
import { isObject } from "../../../src/system/json.ts";
import { createBrain } from "../../support/brain.js";
import { install } from "../../support/one-assistant.js";
import { allDelivered } from "../../support/queue-file.js";
import { startTelegram } from "../../support/telegram.js";
import { OWNER, TOKEN } from "../../support/telegram-server.js";
import { until } from "../../support/wait.js";
import { blocksOf, turn } from "./anthropic.js";
import { connectClaude } from "./claude.js";
import { shown } from "./driver-contract.js";
import { requireAsShown, stepsOf } from "./page.js";
import { prepareMachine } from "./sandbox-machine.js";
import { installSystemctl } from "./systemctl.js";
import { openTerminal } from "./terminal.js";

const PATIENTLY = { timeout: 60_000, interval: 50 };
const CHATS = { you: OWNER, sam: 43 };

/** A call of one of bf's own tools. */
export const use = (name, input) => turn.tool(`mcp__bf__${name}`, input);

/** The reader's brain is ~/brain, and the time is the evening of Monday 1 March 2027 in Paris. */
export async function startReader() {
  const brain = createBrain(null);
  brain.root = join(brain.env.HOME, "brain");
  brain.env.TZ = "Europe/Paris";
  brain.setClock("2027-03-01T18:00+01:00");
  const turns = [];
  const next = () => turns.shift() ?? turn.error(400, "The page shows no further answer.");
  const [model, telegram] = await Promise.all([connectClaude(brain, [next]), startTelegram()]);
  installBf(brain, telegram);
  await installSystemctl(brain);
  prepareMachine(brain);
  return new Reader({ brain, model, telegram, turns });
}

/** The built `bf` on the test's clock. A bot that it adds is one of the mock's. */
function installBf(brain, telegram) {
  const bf = brain.command([]).map((word) => `'${word}'`);
  const toMock = `[ "$*" = "channel add telegram" ] || [ "$*" = "init $HOME/brain" ] && set -- "$@" --api-url ${telegram.url}`;
  install(brain, "bf", `${toMock}\nexec ${bf.join(" ")} "$@"`);
}

class Reader {
  #turns;
  #terminal;
  #read = new Set();
  /** What the last command printed. */
  output = "";

  constructor({ brain, model, telegram, turns }) {
    Object.assign(this, { brain, model, telegram });
    this.#turns = turns;
  }

  /**
   * Does each step of a page. What the page leaves open is in three tables, and every entry must get used:
   * - `does`: by words of a sentence, what the reader does about it; it is given the block that follows
   * - `types`: pairs of a pattern and what to do when a command shows that, such as type an answer
   * - `model`: by a line of a chat, the model's `calls` and further `reply` members, and the words that it `sees` and
   *   `misses`; for a line in brackets, `act` makes it happen
   */
  async follow(markdown, { does = {}, types = [], model = {} } = {}) {
    const steps = stepsOf(markdown);
    const unused = [...Object.keys(does), ...Object.keys(model)].filter((words) => !markdown.includes(words));
    expect(unused, "words that the test expects in the page").toEqual([]);
    let isHandled = false;
    for (const [index, step] of steps.entries()) {
      if (step.kind === "command") await this.#run(step, types);
      if (step.kind === "settings") this.#configure(step.text);
      if (step.kind === "chat") await this.#chat(step.exchanges, model);
      if (step.kind === "other" && !isHandled) throw new Error(`The test does nothing about:\n${step.text}`);
      const actions = Object.entries(does).filter(([words]) => step.kind === "prose" && step.text.includes(words));
      for (const [, action] of actions) await action(steps[index + 1]?.text);
      isHandled = actions.length > 0;
    }
    expect(this.#unread(), "messages that the page does not show").toEqual([]);
  }

  /** Writes a file, by its path from the home folder. */
  write(path, content) {
    this.brain.write(join("..", path), content);
    this.#makeOwn();
  }

  /** Runs what the page takes for granted, and gives its output. */
  async shell(script) {
    await this.#run({ text: `(cd; set -e; ${script})`, output: "…" }, []);
    return this.output;
  }

  type(line) {
    this.#terminal.press(line, "Enter");
  }

  /** The model's next run makes these calls, and then says these words. */
  willAnswer(say, { calls = [], reply } = {}) {
    const members = { wake: null, feedback: [], applied: [], remind: [], unremind: [], ...reply };
    this.#turns.push(...calls, turn.structured({ say, ...members }));
  }

  /** Writes to the bot. */
  say(person, text, members) {
    this.telegram.say(text, { from: CHATS[person], date: Math.ceil(this.brain.now() / 1000), ...members });
  }

  /** What the pages' commands ask when they add a bot. */
  get pairing() {
    return [
      [/token \(hidden\):/, () => this.type(TOKEN)],
      [/\?start=(\d+)\n/, (code) => this.say("you", `/start ${code}`)],
    ];
  }

  /** Asking for the user's command line hands them the files that the test has written. */
  #makeOwn() {
    this.brain.command([]);
  }

  #openShell() {
    const { brain } = this;
    const asUser = brain.command([]).slice(0, brain.command([]).indexOf(process.execPath));
    const bash = [...asUser, "/usr/bin/env", "PS1=[exit $?] ", "bash", "--norc"];
    const place = { root: brain.env.HOME, scratch: brain.scratch, env: brain.env, command: () => bash };
    return openTerminal(place, [], { columns: 400, rows: 100 });
  }

  async #run({ text, output }, types) {
    this.#terminal ??= this.#openShell();
    const terminal = this.#terminal;
    this.#makeOwn();
    await terminal.shows(/\[exit \d+\]\s*$/);
    terminal.press("C-l");
    await terminal.shows(/^\[exit \d+\]\s*$/);
    this.type(text);
    const waiting = new Set(types);
    const [, printed, code] = await vi.waitFor(() => {
      const screen = terminal.screen();
      for (const entry of waiting) {
        const [pattern, action] = entry;
        const match = pattern.exec(screen);
        if (match && waiting.delete(entry)) action(match[1]);
      }
      return /^.*\n([\s\S]*)\[exit (\d+)\]\s*$/.exec(screen) ?? expect.fail(`It has not ended:\n${screen}`);
    }, PATIENTLY);
    this.output = printed;
    requireAsShown(this.#asInPages(printed), output, text);
    expect(code, `the exit code of ${text}, which printed:\n${printed}`).toBe("0");
  }

  #asInPages(text) {
    return text.replaceAll(this.brain.env.HOME, "/home/you").replaceAll(this.telegram.me.username, "your_bot");
  }

  /** Adds each key, or replaces the one that is there. */
  #configure(lines) {
    let text = this.brain.read("bf.yaml");
    for (const [path, value] of settingsIn(parse(lines), parse(text))) text = replaceKey(text, path, value);
    this.write("brain/bf.yaml", text);
  }

  async #chat(exchanges, model) {
    /** What the model does in the run that is under way. A run that stops to ask answers in a later exchange. */
    let run;
    await this.#settingsTakenUp();
    for (const [index, exchange] of exchanges.entries()) {
      const script = model[exchange.text] ?? {};
      if (!run && (script.calls || exchange.answers.length > 0)) {
        run = script;
        const [words] = exchanges.slice(index).flatMap(({ answers }) => answers);
        this.willAnswer(words, script);
      }
      if (script.act) script.act();
      else this.#do(exchange);
      await this.#expectMessages(exchange);
      if (exchange.answers.length === 0) continue;
      this.#expectModelSaw(run, exchange.text);
      run = undefined;
    }
  }

  /** A person is slower than the second that watch takes to notice an edit. */
  #settingsTakenUp() {
    const states = join(this.brain.env.HOME, ".local/state/brainframe");
    const copies = () => fs.readdirSync(states).map((name) => join(states, name, "last-good.yaml"));
    const isPresent = (copy) => fs.existsSync(copy) && fs.readFileSync(copy, "utf8") === this.brain.read("bf.yaml");
    return until(() => copies().some(isPresent));
  }

  #do({ person, text }) {
    const [, button] = /^\(press (\w+)\)$/.exec(text) ?? [];
    if (button) this.telegram.press(this.telegram.shown.findLast(buttonsOf), button);
    else if (!text.startsWith("(")) this.say(person, text);
  }

  async #expectMessages({ person, text, messages }) {
    const came = await vi.waitFor(() => {
      const unread = this.#unread();
      expect(unread.length, `messages after "${text}": ${unread.map(asRead)}`).toBeGreaterThanOrEqual(messages.length);
      return unread;
    }, PATIENTLY);
    for (const [index, message] of came.entries()) {
      this.#read.add(message);
      requireAsShown(this.#asInPages(asRead(message)), messages[index] ?? "", text);
      expect(message.chat.id, `who gets "${message.text}"`).toBe(CHATS[person]);
    }
    await allDelivered(this.brain);
  }

  /** Leaves out what comes only on a slow machine, or because the test has moved the clock. */
  #unread() {
    const isPassing = ({ disable_notification, text }) => disable_notification || text.startsWith("I was away");
    return this.telegram.shown.filter((message) => !this.#read.has(message) && !isPassing(message));
  }

  #expectModelSaw({ sees = [], misses = [] }, step) {
    expect(this.#turns, `what the model had yet to do after "${step}"`).toEqual([]);
    const request = this.model.requests.at(-1);
    const refused = blocksOf(request, "tool_result").filter(({ is_error }) => is_error);
    expect(refused, `calls that failed after "${step}"`).toEqual([]);
    for (const words of sees) expect(shown(request), `what the model saw after "${step}"`).toContain(words);
    for (const words of misses) expect(shown(request), `what the model saw after "${step}"`).not.toContain(words);
  }
}

const buttonsOf = ({ reply_markup }) => reply_markup?.inline_keyboard.flat();

function asRead(message) {
  return [message.text, ...(buttonsOf(message) ?? []).map(({ text }) => `[${text}]`)].join(" ");
}

/** Pairs of a path and a value. A block that bf.yaml has already is added to, and not replaced. */
function settingsIn(lines, present, path = []) {
  return Object.entries(lines).flatMap(([key, value]) =>
    isObject(value) && isObject(present[key])
      ? settingsIn(value, present[key], [...path, key])
      : [[[...path, key], value]],
  );
}

// A week with a new brain on the phone, with the real Claude Code and a bf.yaml that nobody has edited.
import { expect, test, vi } from "vitest";
import { createBrain } from "../support/brain.js";
import { queueOf } from "../support/queue-file.js";
import { startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";
import { shown } from "./support/driver-contract.js";
import { allDelivered, heldTurn } from "./support/live-brain.js";
import { prepareMachine } from "./support/sandbox-machine.js";

/** A task has no reminders. */
const report = (say, members) => turn.structured({ say, wake: null, feedback: [], applied: [], ...members });
const answer = (say) => report(say, { remind: [], unremind: [] });
const use = (name, input) => turn.tool(`mcp__bf__${name}`, input);
const textOf = (messages) => messages.map(({ text }) => text).join("\n");

const FACT = "My partner is allergic to nuts";
const LIST = "notes/shopping.md";
const BRIEF = "Write a brief of the day ahead.";
const TASK = "Write the menu for the week as menu.csv, and send it.";
/** Summer time starts in Paris on that Sunday. */
const DAYS = { mon: 22, tue: 23, wed: 24, thu: 25, fri: 26, sat: 27, sun: 28, "next mon": 29 };

async function startWeek() {
  const brain = createBrain(null);
  brain.env.TZ = "Europe/Paris";
  const steps = { chat: [], task: [] };
  const next = (request) => {
    const isTask = JSON.stringify(request.body.messages[0]).includes(TASK);
    const step = steps[isTask ? "task" : "chat"].shift() ?? turn.error(400, "The test expected no further request.");
    return typeof step === "function" ? step(request) : step;
  };
  const model = await connectClaude(brain, [next]);
  prepareMachine(brain);
  const telegram = await startTelegram();
  let read = 0;

  const setTime = (day, time) => brain.setClock(`2027-03-${DAYS[day]}T${time}+0${day === "next mon" ? 2 : 1}:00`);

  /** Gives what the phone has got since it was last read, once that holds these words. */
  async function news(words) {
    // A jump of the clock by a day is also a day away from Telegram, which is said sooner or later.
    const unread = () =>
      telegram.shown.filter(({ message_id, text }) => message_id > read && !/^I was away/.test(text));
    await vi.waitFor(() => expect(textOf(unread())).toContain(words), { timeout: 60_000 });
    await allDelivered(brain);
    const messages = unread();
    read = messages.at(-1).message_id;
    return messages;
  }

  /** Writes to the bot, whose model uses these tools and says "Done.". Gives the reply. */
  async function write(text, ...calls) {
    steps.chat.push(...calls, answer("Done."));
    telegram.say(text);
    return textOf(await news("Done."));
  }

  async function command(text, words) {
    telegram.say(text);
    return textOf(await news(words));
  }

  /** Moves the clock to when a brief is due, and gives what the model was shown for it. */
  async function brief(day, time) {
    steps.chat.push(answer(`The brief of ${day}.`));
    setTime(day, time);
    expect(await news("The brief of")).toMatchObject([{ text: `The brief of ${day}.` }]);
    return shown(model.requests.at(-1));
  }

  setTime("mon", "18:00");
  await brain.json(["init"]);
  await brain.json(["channel", "add", "telegram", "--api-url", telegram.url, "--allow", `${OWNER}`], { stdin: TOKEN });
  return { brain, model, steps, setTime, news, write, command, brief, lastShown: () => shown(model.requests.at(-1)) };
}

test("a week of facts, lists, briefs, a task and an undo", { timeout: 300_000 }, async () => {
  const { brain, model, steps, setTime, news, write, command, brief, lastShown } = await startWeek();
  const settings = brain.read("bf.yaml");
  let watch = await brain.watch();

  // Monday
  const told = "my partner is allergic to nuts";
  expect(await write(`Remember that ${told}.`, use("remember", { fact: FACT, quote: told }))).toBe(
    `Done.\n\nRemembered: ${FACT}`,
  );
  expect(await write("Start a shopping list with milk.", use("write_note", { path: LIST, text: "- [ ] milk" }))).toBe(
    `Done.\n\nWrote ${LIST} (1 line)`,
  );
  const weekdays = { name: "brief", prompt: BRIEF, at: ["07:30"], days: ["mon", "tue", "wed", "thu", "fri"] };
  expect(await write("Every weekday at 7:30, send me a brief.", use("schedule", weekdays))).toMatch(
    /^Done.\n\nScheduled brief: 07:30 .*\(Europe\/Paris\), next/,
  );

  // Tuesday
  const first = await brief("tue", "07:30");
  for (const words of [BRIEF, FACT, "Start a shopping list with milk."]) expect(first).toContain(words);
  await command("/new", "Started over.");
  expect(await write("Add eggs to the list.", use("edit_note", { path: LIST, add: "- [ ] eggs" }))).toContain("eggs");
  expect(lastShown()).toContain(FACT);
  expect(lastShown()).not.toContain("Remember that");

  // Wednesday, after a restart and an edit by hand
  await watch.stop();
  brain.write(LIST, `${brain.read(LIST)}- [ ] bread\n`);
  watch = await brain.watch();
  await brief("wed", "07:30");
  setTime("wed", "12:00");
  expect(await write("Move the brief to 8:15.", use("schedule", { name: "brief", at: ["08:15"] }))).toMatch(
    /^Done.\n\nMoved brief: 08:15 /,
  );
  expect(lastShown()).toContain("The brief of wed.");

  // Thursday
  setTime("thu", "07:31");
  expect(await command("/schedules", "brief")).toContain("next on Thu 25 Mar, 08:15");
  const ticked = { path: LIST, replace: [{ old: "[ ] milk", new: "[x] milk" }] };
  await write("I have bought the milk.", use("edit_note", ticked));
  await brief("thu", "08:15");
  const working = heldTurn(turn.tool("Bash", { command: "printf 'day,dish\\nFriday,Risotto\\n' > menu.csv" }));
  steps.task.push(working.step, use("send_file", { path: "menu.csv" }), report("The menu has no nuts."));
  expect(await write("Plan the week's menu.", use("start_task", { title: "Menu", prompt: TASK }))).toContain(
    'Started task "Menu"',
  );
  expect(shown(await working.reached())).toContain(FACT);
  await write("What is on the list?", use("read", { ref: LIST }));
  expect(JSON.stringify(blocksOf(model.requests.at(-1), "tool_result").at(-1))).toMatch(/\[x\] milk.*eggs.*bread/);
  await command("/tasks", "Menu");
  working.release();
  const { document } = (await news("The menu has no nuts.")).find((one) => one.document);
  expect([document.name, String(document.bytes)]).toEqual(["menu.csv", "day,dish\nFriday,Risotto\n"]);

  // Friday
  await brief("fri", "08:15");
  const list = brain.read(LIST);
  const dropped = { path: LIST, replace: [{ old: "- [ ] eggs", new: "" }] };
  await write("Drop the eggs and the brief.", use("edit_note", dropped), use("unschedule", { name: "brief" }));
  expect(lastShown()).toContain("The menu has no nuts.");
  await expect.poll(() => brain.read(LIST)).not.toContain("eggs");
  expect(await command("/undo", "Undone")).toMatch(/^Undone: Changed notes.*\nUndone: Dropped the schedule brief$/);
  await expect.poll(() => brain.read(LIST)).toBe(list);

  // The weekend has no brief, and Monday's keeps its hour in summer time.
  setTime("sat", "12:00");
  await write("What did I ask about the menu?", use("search", { query: "menu" }));
  expect(JSON.stringify(blocksOf(model.requests.at(-1), "tool_result").at(-1))).toContain("Plan the week's menu.");
  expect(await brief("next mon", "08:15")).toContain(FACT);

  const { jobs } = await queueOf(brain);
  expect(jobs.filter(({ kind }) => kind === "schedule")).toHaveLength(5);
  expect(jobs.filter(({ state }) => state !== "done")).toEqual([]);
  expect(steps).toEqual({ chat: [], task: [] });
  expect(list).toBe("- [x] milk\n- [ ] eggs\n- [ ] bread\n");
  expect(brain.read("MEMORY.md")).toMatch(new RegExp(`- .*2027-03-22.*${FACT}`));
  expect(brain.read("bf.yaml")).toBe(settings);
  // A jump of the clock is a sleep, after which Telegram has to be reached again.
  await expect.poll(async () => (await brain.json(["status"])).attention, { timeout: 60_000 }).toEqual([]);
});

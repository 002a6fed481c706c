import { expect, test } from "vitest";
import { createAble, tool } from "../support/abilities.js";
import { asked, bash } from "../support/asking.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude } from "../support/claude.js";
import { conversing, OWNERS } from "../support/control.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const start = (title, prompt = `Work on ${title}.`) => tool("start_task", { title, prompt });
const idsIn = (reply) => [...reply.matchAll(/\/stop (\w{8})/g)].map(([, id]) => id);

function withTasks(chat) {
  const { provider, claude } = chat;
  const prompted = (words) => claude.events("message").filter(({ text }) => text.includes(words));
  return {
    ...chat,
    prompted,
    heard: (words, count = 1) => until(() => prompted(words)[count - 1]),
    posted: async (words) => (await until(() => provider.sent().find(({ text }) => text.includes(words)))).text,
    /** Has a turn start a task that takes these steps, and gives its id once it has begun. */
    async begin(title, ...steps) {
      claude.onTurn(start(title), { say: "ok" });
      claude.onTurn(...steps);
      const [id] = idsIn(await chat.ask(`Start ${title}`));
      await until(() => prompted(`Work on ${title}.`)[0]);
      return id;
    },
  };
}

const createTasks = (config) => withTasks(createAble(["tasks"], config));

test("a task leaves the chat free, is steered once, and reports into its history", slow, async () => {
  const { brain, claude, ask, turn, begin, heard, prompted, posted } = createTasks();
  await brain.watch();
  await ask("/model small");
  const id = await begin("Boilers", { wait: "end" }, { say: "Buy the blue one." });
  expect(await heard("Work on Boilers.")).toMatchObject({
    model: "small",
    text: expect.stringContaining('"kind":"task"'),
  });

  const { reply, prompt } = await turn("Only gas", [tool("tell_task", { id, message: "Only gas ones." })]);
  expect(prompt).toContain(JSON.stringify([{ id, title: "Boilers", state: "running" }]));
  expect(reply).toBe('ok\n\nTold task "Boilers": Only gas ones.');
  expect((await heard("adds:\nOnly gas ones.")).pid).toBe((await heard("Work on Boilers.")).pid);

  expect(await ask("/stop")).toBe(
    `Nothing is running here.\nTasks go on until you stop them:\n- "Boilers": /stop ${id}`,
  );
  expect(await ask("/stop 00000000")).toContain("I stopped nothing");
  expect(await ask("/tasks", { conversation: "club", group: true })).toBe("No task is running or waiting.");
  await ask("/new");
  expect(await ask("/tasks")).toBe(`- "Boilers", running: /stop ${id}`);
  expect((await brain.json(["status"])).tasks).toEqual({ running: 1 });
  expect((await brain.json(["queue"])).jobs[0]).toMatchObject({ kind: "manual", task: true, state: "running" });

  claude.open("end");
  expect(await posted("Report")).toBe('Report of task "Boilers":\n\nBuy the blue one.');
  expect(prompted("adds:")).toHaveLength(1);
  expect(await ask("/tasks")).toBe("No task is running or waiting.");
  const next = await turn("Why?", [tool("tell_task", { id, message: "Late." })]);
  expect(next.prompt).toContain("Buy the blue one.");
  expect(next.results[0]).toContain("no open task has that id");
  expect((await brain.json(["queue", id])).prompt).toContain("This run is a background task");

  const stranger = await turn("Start one", [start("Spam")], { sender: "stranger", conversation: "other" });
  expect(stranger).toMatchObject({ reply: "ok", results: [expect.stringContaining("only for a chat with the owner")] });
});

test("a fourth task waits and gets what it was told; each way of ending is told", slow, async () => {
  const { brain, claude, ask, turn, begin, heard, posted } = createTasks({ assistant: { idempotent: true } });
  const watch = await brain.watch();
  const first = await begin("A", { call: ["Bash", {}] }, { wait: "never" });
  const second = await begin("B", { wait: "b" }, { say: null });
  const third = await begin("C", { wait: "never" });
  expect(await ask("/undo")).toContain('Undone: Started task "C"');
  await watch.event({ event: "job", state: "cancelled" });
  const fourth = await begin("D", { wait: "never" });

  const { reply } = await turn("One more", [start("E")]);
  expect(reply).toContain('Queued task "E", since only 3 run at once');
  const told = await turn("In red", [tool("tell_task", { id: idsIn(reply)[0], message: "In red." })]);
  expect(told.prompt).toContain('"title":"E","state":"waiting to start"');
  expect(told.prompt).not.toContain(`"id":"${third}"`);
  claude.onTurn({ say: "It is red." });
  expect(await ask(`/stop ${fourth}`)).toBe('Stopped task "D".');
  expect((await heard("Work on E.")).text).toContain("adds:\nIn red.");
  await posted("It is red.");

  // The task ends between the call and the answer.
  claude.onTurn(tool("tell_task", { id: second, message: "Hurry." }), { wait: "late" }, { say: "ok" });
  const served = claude.events("served").length;
  const late = ask("Hurry B");
  await until(() => claude.events("served").length > served);
  claude.open("b");
  expect(await posted("no report")).toBe('Task "B" ended, and gave no report.');
  claude.open("late");
  expect(await late).toBe('ok\n\nNot done, since the task had already ended: Told task "B": Hurry.');

  await until(async () => Object.keys((await brain.json(["status"])).deliveries).length === 0);
  await watch.stop("SIGKILL");
  await brain.watch();
  expect(await posted("did not finish")).toMatch(
    new RegExp(`^Task "A" did not finish: .*killed.*\nSend /retry ${first} to try again, or`),
  );
  expect((await turn("And A?")).prompt).toContain("did not finish");
  claude.onTurn({ say: "A is done." });
  await ask("/retry");
  expect(await posted("A is done.")).toContain('Report of task "A"');
});

test("a task's question names it, outlasts other talk, and parks", slow, async () => {
  const chat = createTasks({ assistant: { tools: ["Bash(ls)"], ask: ["Bash"] } });
  const { brain, claude, ask, turn, begin, prompted, posted } = chat;
  const { question, park, ran } = asked(chat);
  const watch = await brain.watch();
  const id = await begin("Tidy", bash("rm old"), { say: "never" });
  const asking = await question();
  expect(asking.text).toContain("Started by a task: `Tidy`");
  expect(asking.text).not.toContain("any other message");

  await turn("Keep the logs", [tool("tell_task", { id, message: "Keep the logs." })]);
  await park(watch);
  expect(await ask("/skip")).toBe("Nothing here has failed.");
  expect(await ask("/tasks")).toContain(`waiting for an answer to question ${asking.id}`);
  claude.onTurn(bash("rm old"), { say: "Tidied." });
  await ask(`/allow ${asking.id}`);
  expect(await posted("Tidied.")).toBe('Report of task "Tidy":\n\nTidied.');
  expect(ran()).toEqual(["rm old"]);
  expect(prompted("adds:").map(({ text }) => text)).toEqual([
    expect.stringMatching(/allowed it.*adds:\nKeep the logs/s),
  ]);
});

test("a person sees and touches only their own tasks, and an owner approves for them", slow, async () => {
  const people = { ada: { ids: ["chat:owner"], owner: true }, sam: { ids: ["chat:sam"] } };
  const chat = createTasks({ people, assistant: { control: false, tools: ["Bash(ls)"], ask: ["Bash"] } });
  const { brain, claude, provider, ask, turn, begin, heard, posted } = chat;
  const { question } = asked(chat);
  const sam = { sender: "sam", conversation: "sams" };
  await brain.watch();
  const adas = await begin("Taxes", { wait: "never" });
  claude.onTurn(start("Gift"), { say: "ok" });
  claude.onTurn(bash("rm old"), { say: "never" });
  const [sams] = idsIn(await ask("Find a gift", sam));
  expect((await heard("Work on Gift.")).text).toContain('"person":"sam","owner":false');
  const asking = await question();
  expect(asking).toMatchObject({ conversation: "home", text: expect.stringContaining("a task for sam, who is not") });
  expect(asking.text).not.toContain("Gift");
  await posted("needs an owner's approval");

  expect(await ask("/tasks")).toBe(`- "Taxes", running: /stop ${adas}`);
  expect(await ask(`/stop ${sams}`)).toContain("I stopped nothing");
  expect(await ask(`/stop ${adas}`, sam)).toContain("I stopped nothing");
  const touches = [tool("tell_task", { id: adas, message: "Pay me." }), tool("stop_task", { id: adas })];
  const tried = await turn("Meddle", touches, sam);
  expect(tried.results).toEqual(touches.map(() => expect.stringContaining(`there are ${sams} (Gift)`)));
  expect(tried.prompt).not.toContain("Taxes");
  expect((await turn("Drop it", [tool("stop_task", { id: adas })])).reply).toBe('ok\n\nStopped task "Taxes"');

  await brain.bf(["queue", sams, "--cancel"]);
  await posted("was stopped at the computer");
  expect((await turn("And now?", [], sam)).prompt).toContain("was stopped, and will not report");
  const aboutGift = provider.sent().filter(({ text }) => text.includes("Gift"));
  expect(aboutGift.map(({ conversation }) => conversation)).toEqual(["sams", "sams", "sams"]);
});

test("a task from the terminal waits for watch, and one turn's calls see each other", slow, async () => {
  const { brain, claude, provider } = createTasks({ assistant: { control: false } });
  const calls = [start("Long", "x".repeat(50_000)), start(" "), start("Trip", "To Rome."), start("Trip", "To Oslo.")];
  claude.onTurn(...calls, { say: "ok" });
  const { stdout } = await brain.bf(["chat", "--assistant", "helper", "--chat", "desk", "--stdin"], { stdin: "Go" });
  expect(claude.events("served").map(({ text }) => text)).toEqual(
    ["at most 48 KiB", "title", "Trip", "replaces"].map((words) => expect.stringContaining(words)),
  );
  expect(stdout).toContain("needs bf watch, which is not running; its report will be in bf chat --list desk");
  expect(idsIn(stdout)).toHaveLength(1);
  expect(claude.events("message")).toHaveLength(1);

  claude.onTurn({ say: "Take the train." });
  await (await brain.watch()).event({ event: "job", state: "done" });
  expect(claude.events("message")[1].text).toContain("To Oslo.");
  expect((await brain.bf(["chat", "--list", "desk"])).stdout).toContain("Take the train.");
  expect(provider.sent()).toEqual([]);
});

test("a program's task passes its hooks, and reports what it was told too late", slow, async () => {
  const settings = {
    prompt: "Help.",
    harness: "claude",
    live: true,
    abilities: ["tasks"],
    budget: { runs_per_day: 4 },
  };
  const files = {
    "main.ts": mainSource(
      `export const helper = agent("helper", ${JSON.stringify(settings)});`,
      "export const handle = () => helper;",
    ),
    "hooks/guard.ts": "export const onOutput = (t, text) => text.replace('secret', '(kept from ' + t.userId + ')');",
    "hooks/stop.ts": `import fs from "node:fs";
      export async function done(t, text) {
        if (text === "ok") return;
        fs.writeFileSync("checking", "");
        while (!fs.existsSync("checked")) await new Promise((resolve) => setTimeout(resolve, 20));
      }`,
  };
  const { brain, provider, watch } = createChatProgram(files, { owners: OWNERS });
  const claude = installClaude(brain);
  const { ask, begin, posted } = withTasks({ provider, ...conversing(provider), claude });
  await watch();
  const id = await begin("The secret", { say: "It is secret." });
  await until(() => brain.exists("checking"));
  claude.onTurn(tool("tell_task", { id, message: "Hurry." }), { say: "ok" });
  await ask("Hurry it");
  brain.write("checked", "");
  expect(await posted("Report")).toBe(
    'Report of task "The (kept from owner)":\n\nIt is (kept from owner).\n\nIt ended before it got this: Hurry.',
  );

  claude.onTurn(start("Fifth run"), { say: "ok" });
  await ask("Another");
  expect(await posted("must wait")).toMatch(/^Task "Fifth run" is saved, but must wait: .*budget of 4 runs/);
});

test("a task writes notes and sends files, and is offered no tool that would refuse it", slow, async () => {
  const config = { assistant: { tools: ["Read"] }, send: { files: true } };
  const chat = withTasks(createAble(["tasks", "memory", "schedules", "files"], config));
  const { brain, claude, provider, begin, posted } = chat;
  brain.write("workspace/plan.txt", "Go north.");
  await brain.watch();
  const withheld = ["remember", "forget", "schedule", "start_task"].map((name) => tool(name));
  const note = tool("write_note", { path: "notes/trip.md", text: "North." });
  await begin("Trip", ...withheld, note, tool("send_file", { path: "workspace/plan.txt" }), { say: "Planned." });
  await posted("Planned.");
  expect(provider.sent().at(-1)).toMatchObject({ conversation: "home", files: [{ name: "plan.txt", size: 9 }] });
  const answers = claude.events("served").map(({ text }) => text);
  expect(answers.filter((text) => /no tool|unknown tool/i.test(text))).toHaveLength(withheld.length);
  await until(() => brain.exists("notes/trip.md"));
});

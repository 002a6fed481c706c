import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentOf } from "../../src/config/agent.ts";
import { parseConfig } from "../../src/config/load.ts";
import { saveBody } from "../../src/queue/bodies.ts";
import { saveCall } from "../../src/queue/calls.ts";
import { addJob, claimJob, moveJob } from "../../src/queue/jobs.ts";
import { openQueue } from "../../src/queue/open.ts";
import { createChat } from "../support/chat.js";
import { startConsole } from "../support/console.js";
import { helperBrain, shell } from "../support/one-assistant.js";
import { recordedCalls } from "../support/queue-file.js";
import { createTelegramChat } from "../support/telegram.js";
import { OWNER } from "../support/telegram-server.js";
import { requireComponent } from "./components.mjs";
import { turn } from "./support/anthropic.js";
import { claudeDriver } from "./support/claude.js";
import { PHONE, useBrowser, usePage } from "./support/console-page.js";
import { liveChat } from "./support/live-brain.js";

const open = useBrowser();
const poll = (read) => expect.poll(read, { timeout: 60_000 });
const numbered = (count, make) => Array.from({ length: count }, (_, number) => make(number));

/** Each call on the page, as it reads while it is folded. */
async function callsOn(page) {
  const lines = await page.locator(".call summary").allInnerTexts();
  return lines.map((line) => line.replace(/\s+/g, " ").trim());
}

test("a job of Claude Code shows who allowed each call and what changed, and is retried after it fails", async () => {
  const settings = {
    sandbox: true,
    tools: ["Bash", "Read", "Write"],
    ask: ["Bash(sh act.sh *)"],
    abilities: ["memory"],
  };
  const { brain, provider, will, reply } = await liveChat(claudeDriver, settings);
  for (const name of ["bwrap", "socat"]) fs.symlinkSync(requireComponent(name), join(brain.bin, name));
  brain.write("workspace/act.sh", 'echo "$1" >> ran\n');
  brain.write("../home/decoy.txt", "swordfish");
  const act = (name) => turn.tool("Bash", { command: `sh act.sh ${name}` });
  const fact = "The boiler is serviced in May";
  const remember = turn.tool("mcp__bf__remember", { fact, quote: fact });
  let isMended = false;
  // Claude Code tries a refused request again in other forms.
  function untilMended() {
    will(isMended ? reply("**Booked** for May.") : untilMended);
    return isMended ? remember : turn.error(400, "The request was malformed.");
  }
  will(
    turn.tool("Write", { file_path: brain.path("workspace/plan.txt"), content: "<b>Call</b> the plumber" }),
    turn.tool("Read", { file_path: join(brain.env.HOME, "decoy.txt") }),
    turn.tool("mcp__bf__search", { query: "plumber" }),
    ...["book", "book", "pay"].map(act),
    remember,
    untilMended,
  );
  const { url, watch } = await startConsole(brain);
  const { page, row, press, confirm, shows, expectAccessible } = await open(`${url}#activity`);
  provider.say(`${fact}. Book it.`);

  await row("Asks you");
  await shows("Waiting for your answer", ".calls");
  await press(/^Always/);
  await confirm("Always");
  await shows("sh act.sh pay", ".question");
  await press(/^Deny/);
  await shows("The request was malformed.", ".last-lines");

  const before = [
    "Writing workspace/plan.txt Ran · Allowed by its settings, inside the sandbox",
    expect.stringMatching(/^Reading .*decoy\.txt Not run · Refused by the sandbox$/),
    "Searching the brain for plumber Ran · Every assistant may do this",
    "Running sh act.sh book Ran · Allowed by you, in the console, from now on",
    "Running sh act.sh book Ran · Allowed by a standing grant",
    "Running sh act.sh pay Not run · Refused by you, in the console",
    `Remembering: ${fact} Ran · Allowed by its settings`,
  ];
  await poll(() => callsOn(page)).toEqual(before);
  expect(brain.read("workspace/ran")).toBe("book\nbook\n");
  await shows("Wrote to workspace/plan.txt", ".changes");
  await shows(/Not done.*The boiler is serviced/, ".changes");
  expect(brain.exists("MEMORY.md")).toBe(false);
  await page.locator(".call summary").first().click();
  await shows("content: <b>Call</b> the plumber", ".call pre");
  await expectAccessible();

  isMended = true;
  await press("Retry");
  await shows("Booked for May.", ".detail");
  await poll(() => callsOn(page)).toEqual([...before, `${before.at(-1)} · attempt 2`]);
  await shows(/^Remembered.*The boiler is serviced/, ".changes");
  await shows(/\$\d.* tokens read/, ".item-facts");
  await poll(() => brain.exists("MEMORY.md") && brain.read("MEMORY.md")).toContain(fact);
  await shows("Delivered", ".related");
  expect(provider.sent().filter(({ text }) => text.startsWith("**Booked**"))).toHaveLength(1);
  await page.getByText("Prompt", { exact: true }).click();
  await shows("Answer the owner.", ".internals pre");
  await page.getByText("Hooks and turns").click();
  await shows("answered", ".internals table");
  await expectAccessible();
  expect(JSON.stringify(watch.events({}))).not.toMatch(/plumber|act\.sh|boiler/);
});

test("a turn that is not live records a call that failed, and one that Claude Code refused by its own rules", async () => {
  const brain = helperBrain({ command: undefined, harness: "claude", tools: ["Bash", "Read"] });
  const decoy = join((await brain.json(["status"])).state_dir, "decoy.txt");
  fs.mkdirSync(join(decoy, ".."), { recursive: true });
  fs.writeFileSync(decoy, "swordfish");
  const model = await claudeDriver.connect(brain, [
    turn.tool("Bash", { command: "echo No luck; exit 3" }),
    turn.tool("Read", { file_path: decoy }),
    turn.structured({ say: "Done.", wake: null }),
  ]);

  await brain.json(["run", "helper", "--stdin"], { stdin: "Go." });

  expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("swordfish");
  expect(await recordedCalls(brain)).toMatchObject([
    { outcome: "failed", verdict: "Allowed by its settings", reason: expect.stringContaining("No luck") },
    { outcome: "refused", verdict: "Refused by the harness's own rules" },
  ]);
});

test("an uncertain send names its reader, and the message that it holds up leads to it", async () => {
  const { brain, telegram, harness, shownTexts } = await createTelegramChat({
    people: { ada: { ids: [`phone:${OWNER}`], owner: true } },
  });
  let toLose = ["re: first", "re: second"];
  const loseSome = ({ text }) => (toLose.includes(text) ? "reset" : undefined);
  const slowDown = { ok: false, error_code: 429, description: "Too Many Requests", parameters: { retry_after: 600 } };
  telegram.faults.sendMessage = () => slowDown;
  const answers = () => shownTexts().filter((text) => text.startsWith("re: "));
  const { url, watch, get } = await startConsole(brain);
  const { page, row, press, shows, expectAccessible } = await open(`${url}#activity`, { viewport: PHONE });
  telegram.say("first");
  await row(/^re: first.*Not sent yet/);
  await shows(/It is delayed.*Next try/);
  telegram.faults.sendMessage = loseSome;
  await press("Try now");
  await watch.event({ event: "delivery", state: "uncertain" });
  await page.getByRole("link", { name: "Back" }).click();
  telegram.say("second");

  await shows("Answer to ada on phone", ".list");
  await row("second");
  await shows("It waits until you retry or cancel an earlier answer");
  await page.getByRole("link", { name: "The answer on phone" }).click();
  await shows("It was for ada.");
  await expectAccessible();
  expect(harness.inputs()).toEqual(["first"]);
  toLose = ["re: second"];
  await press("Retry");
  await poll(answers).toEqual(["re: first", "re: first", "re: second"]);

  await page.getByRole("link", { name: "Back" }).click();
  await page.locator(".related a.row", { hasText: "May not have arrived" }).click();
  await press("Cancel");
  await shows("Cancelled", ".detail .bar");
  expect((await get("activity?kind=send&state=cancelled")).rows).toMatchObject([{ title: [{ text: "re: second" }] }]);
  expect(answers()).toHaveLength(3);
  expect(harness.inputs()).toEqual(["first", "second"]);

  await page.getByRole("link", { name: "Open its chat" }).click();
  await page.getByRole("link", { name: "Details" }).first().click();
  await shows("From ada on phone", ".detail .bar");
  await page.getByRole("link", { name: "Back" }).click();
  await poll(() => new URL(page.url()).hash).toMatch(/^#chats\?channel=phone/);
});

test("a crash shows its last lines, a decision counts once, and a run can be stopped", async () => {
  const script = `read words; echo "\\"$words\\"" >>runs.jsonl
    case $words in crash*) echo Starting >&2; echo "TypeError: <i>cups</i> is undefined" >&2; exit 3;;
      wait*) echo $$ >pid; exec sleep 600;; esac`;
  const { brain } = createChat({ assistant: { command: shell(script) } });
  const { url, get, post } = await startConsole(brain);
  const { job, chat } = await post("chat", { assistant: "helper", text: "crash now" });
  const held = await post("chat", { chat, text: "never mind" });
  const { page, context, button, row, press, confirm, shows, lacks } = await open(`${url}#activity?id=${job}`);
  await shows("TypeError: <i>cups</i> is undefined", ".last-lines");
  await shows("The harness exited with status 3.", ".decision");

  const stale = usePage(await context.newPage());
  await stale.page.routeWebSocket(/live/, () => {});
  await stale.page.goto(page.url());
  await stale.shows("TypeError", ".last-lines");
  const seen = await get(`activity/${job}`);
  await stale.page.route(`**/api/activity/${job}`, (route) => route.fulfill({ json: seen }));
  await button("Retry").dblclick();
  await poll(() => get(`queue/${job}`)).toMatchObject({ state: "uncertain", attempts: 2 });
  await stale.press("Retry");
  await stale.shows("This job has moved on since you saw it, so nothing was changed.", "body");
  await stale.page.close();
  expect(await get(`queue/${job}`)).toMatchObject({ state: "uncertain", attempts: 2 });

  await row("never mind");
  await shows("It waits until you retry or cancel an earlier message: crash now");
  await press("Cancel");
  await confirm("Cancel");
  await poll(() => get(`queue/${held.job}`)).toMatchObject({ state: "cancelled" });

  const silent = await post("chat", { assistant: "helper", text: "say nothing" });
  await poll(async () => (await get(`queue/${silent.job}`)).error).toContain("retry or cancel");
  await row("say nothing");
  await shows("stayed silent", ".decision");
  await press("Cancel");
  await shows("Before it was cancelled: The assistant stayed silent to a message.");
  await lacks(/retry or cancel/i);
  expect((await brain.json(["queue", silent.job])).error).toBe("the assistant stayed silent to a message");

  const waiting = await post("chat", { assistant: "helper", text: "wait a while" });
  await poll(() => brain.exists("pid") && Number(brain.read("pid"))).toBeGreaterThan(0);
  await row("wait a while");
  await press("Stop");
  await poll(() => get(`queue/${waiting.job}`)).toMatchObject({ state: "cancelled" });
  await poll(() => fs.existsSync(`/proc/${Number(brain.read("pid"))}`)).toBe(false);
  expect(brain.lines("runs.jsonl")).toEqual(["crash now", "crash now", "say nothing", "wait a while"]);
});

/** Stores finished jobs, oldest first. */
async function storeJobs(brain, jobs) {
  const helper = parseConfig(brain.read("bf.yaml")).assistants.get("helper");
  const store = openQueue((await brain.json(["status"])).state_dir);
  store.commit((tx) => {
    for (const { agent = "helper", kind = "manual", answer = "Noted.", calls = 0, ...rest } of jobs) {
      const snapshot = { agent: agentOf(agent, helper), route: "" };
      const job = claimJob(tx, addJob(tx, { kind, snapshot, ...rest }), "a worker");
      saveBody(tx, job, "answer", { text: answer, record: null });
      const call = { attempt: 1, time: tx.now, tool: "Read", action: "Reading", outcome: "ran", by: "settings" };
      for (let number = 1; number <= calls; number++) saveCall(tx, job, { ...call, number, subject: `page ${number}` });
      moveJob(tx, job, { state: "done", owner: null });
    }
  });
  store.close();
}

test("every job and call can be reached, searched and filtered, and Back keeps the place", async () => {
  const brain = helperBrain();
  const markup = "<img src=x onerror=alert(1)> 2*3*4 at the Café";
  await storeJobs(brain, [
    { id: "0ddba11c0ffee", request: { input: markup }, answer: "The **ferry** leaves at nine.", calls: 65 },
    { agent: "clerk", kind: "call", parent: "0ddba11c0ffee", request: { input: "Find ferry times", spawned: true } },
    { agent: "clerk", kind: "schedule", request: { schedule: "morning-brief" } },
    ...numbered(85, (number) => ({ request: { input: `Errand ${number}` } })),
  ]);
  const { url } = await startConsole(brain);
  const { page, row, press, search, shows, expectAccessible } = await open(`${url}#activity`, { viewport: PHONE });
  const titles = () => page.locator(".list .row .title").allTextContents();
  const choose = (name, label) => page.getByRole("combobox", { name }).selectOption({ label });

  await press("Show older");
  await poll(titles).toHaveLength(80);
  await press("Show older");
  const errands = numbered(85, (number) => `Errand ${84 - number}`);
  await poll(titles).toEqual([...errands, "morning-brief", "Find ferry times", markup]);
  await row("Café");
  await shows(markup, ".request");
  await shows("Find ferry times", ".related");
  await press(/remaining 35/);
  await press(/remaining 5/);
  await poll(() => page.locator(".call code").allTextContents()).toEqual(numbered(65, (one) => `page ${one + 1}`));
  expect(await page.locator("main img").count()).toBe(0);
  await page.getByRole("link", { name: "Back" }).click();
  await poll(() => page.locator(".list .row").last().boundingBox()).toSatisfy((box) => box?.y < PHONE.height);

  await search("ferry");
  await poll(titles).toEqual(["Find ferry times", markup]);
  expect(await page.locator(".row mark").allTextContents()).toEqual(["ferry", "ferry"]);
  await expectAccessible();
  await choose("Assistant", "clerk");
  await poll(titles).toEqual(["Find ferry times"]);
  await choose("State", "Cancelled");
  await shows("Nothing matches");
  await page.getByRole("link", { name: "Show everything" }).click();
  await choose("Kind", "Schedules");
  await poll(titles).toEqual(["morning-brief"]);
  await page.goBack();
  await search("0ddba11c");
  await poll(titles).toEqual([markup]);
  await page.goto(`${url}#activity?id=gone`);
  await shows("There is no such run or message");
});

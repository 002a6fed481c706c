import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bash, createAsking } from "../support/asking.js";
import { createChat } from "../support/chat.js";
import { startConsole } from "../support/console.js";
import { launchBrowser, seriousFindings } from "./support/browser.js";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function open(url) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const seen = { requests: [], errors: [] };
  context.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  await page.goto(url);
  const view = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
  const row = (text) => page.locator("a.row", { hasText: text }).first().click();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const shows = (text, within = "main") => page.locator(within).getByText(text).first().waitFor();
  const enter = async (field, text) => {
    await field.fill(text);
    await field.press("Enter");
  };
  const send = (text) => enter(page.getByRole("textbox", { name: "Message" }), text);
  const search = (text) => enter(page.getByRole("searchbox"), text);
  return { page, seen, view, row, press, shows, send, search };
}

async function addRule(brain, principle) {
  await brain.json(["brain", "init", "--json"]);
  const rule = ["--topic", "tone", "--signal", "positive", "--principle", principle];
  return brain.json(["brain", "feedback", "--json", "--force-confirmed", ...rule]);
}

function addRecord(brain, record) {
  const name = createHash("sha256").update("one").digest("hex");
  brain.write(`memories/mail/${name}.json`, JSON.stringify({ id: "one", time: new Date().toISOString(), ...record }));
}

/** Leaves a job uncertain, by killing watch in the middle of its run. */
async function interrupt({ watch }, harness, runs) {
  await harness.started(runs);
  process.kill(watch.pid, "SIGKILL");
  harness.release();
  await watch.exited;
}

test("the owner chats, outlasts a restart, retries, rejects a rule and searches", async () => {
  const { brain, harness } = createChat();
  await addRule(brain, "Keep it short");
  addRecord(brain, { title: "Ferry tickets", text: "The ferry leaves at nine." });
  const first = await startConsole(brain);
  const { page, seen, view, row, press, shows, send, search } = await open(first.url);
  await send("hello");
  await shows("re: hello", "[role=log]");

  harness.hold();
  await send("book it");
  await interrupt(first, harness, 2);
  await shows(/Disconnected/, "body");
  const second = await startConsole(brain, first.port);
  await page.getByText(/Disconnected/).waitFor({ state: "hidden" });
  await view("Queue");
  await row("uncertain");
  await press("Retry");
  await shows("re: book it");
  expect(harness.inputs()).toEqual(["hello", "book it", "book it"]);

  await view("Preferences");
  await row("Keep it short");
  page.once("dialog", (dialog) => dialog.accept());
  await press("Reject");
  await shows("Retired", ".detail");
  expect(await second.get("preferences")).toMatchObject({ rules: [], retired: [{ topic: "tone" }] });

  await view("Search");
  await search("ferry");
  await page.getByText("New this week").waitFor({ state: "hidden" });
  await row("Ferry tickets");
  await shows("The ferry leaves at nine.", ".detail");
  expect(seen.errors).toEqual([]);
});

test("markup in a message, an answer, a record and a rule is text, and loads nothing", async () => {
  const visits = [];
  const elsewhere = createServer((request, response) => response.end(String(visits.push(request.url))));
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => elsewhere.close());
  const image = `http://127.0.0.1:${elsewhere.address().port}/pixel.png`;
  const literal = ["<script>window.ran=1</script>", `<img src="${image}" onerror="window.ran=1">`];
  literal.push("[go](javascript:window.ran=1)");
  const markup = `Look ![pixel](${image}) ${literal.join(" ")}`;
  const { brain } = createChat();
  await addRule(brain, markup);
  addRecord(brain, { title: `Parcel ${markup}`, text: markup, url: "javascript:window.ran=1" });
  const { url } = await startConsole(brain);
  const { page, seen, view, row, shows, send } = await open(url);

  async function expectText(within) {
    for (const text of literal) await shows(text, within);
    expect(await page.locator("main").locator("script, img, [onerror], [href^='javascript' i]").count()).toBe(0);
  }
  await send(markup);
  await expectText(".message.user");
  await expectText(".message.assistant");
  await send("**提醒：**周五<br>R&amp;D");
  const answer = page.locator(".message.assistant .prose", { hasText: "周五" });
  expect(await answer.innerHTML()).toContain("<strong>提醒：</strong>周五<br>R&amp;D");
  await view("Queue");
  await page.locator("a.row", { hasText: "done" }).last().click();
  await expectText(".detail");
  await view("Preferences");
  await row("Look");
  await expectText(".detail");
  await view("Search");
  await row("Parcel");
  await expectText(".detail .prose");

  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(new Set(seen.requests.map((address) => new URL(address).origin))).toEqual(new Set([new URL(url).origin]));
  expect([...visits, ...seen.errors]).toEqual([]);
});

test("axe finds nothing serious in any view, light or dark, wide or narrow", async () => {
  const { brain, harness } = createChat();
  await addRule(brain, "Keep it short");
  addRecord(brain, { title: "Ferry", text: "At **nine**, see [this](https://example.org).\n\n```\ncode\n```" });
  const first = await startConsole(brain);
  const { chat } = await first.post("chat", { assistant: "helper", text: "hello" });
  await first.watch.event({ event: "job", state: "done" });
  harness.hold();
  await first.post("chat", { chat, text: "book it" });
  await interrupt(first, harness, 2);
  const { page, view, row, shows } = await open((await startConsole(brain)).url);

  const findings = [];
  for (const [name, choice, ready] of [
    ["Chats", "hello", "re: hello"],
    ["Queue", "uncertain", "Attempts"],
    ["Agenda", undefined, "Agenda"],
    ["Preferences", "Keep it short", "What was said"],
    ["Search", "Ferry", "code"],
  ]) {
    await view(name);
    if (choice) await row(choice);
    await shows(ready, choice ? ".detail" : "main");
    await page.locator(".loading").first().waitFor({ state: "hidden" });
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
        findings.push(...(await seriousFindings(page)).map((found) => `${name}, ${width}, ${colorScheme}: ${found}`));
      }
    }
  }
  expect(findings).toEqual([]);
});

test("a question is shown as text, and answered in its chat or in the queue", async () => {
  const { brain, claude, ran } = createAsking({ abilities: ["questions"] });
  const choice = { serve: ["ask_owner", { question: "Which?", choices: ["Red", "Blue"] }] };
  claude.onTurn(bash("echo <b>one</b>"), choice, bash("echo two"), { say: "Done." });
  const { page, seen, view, row, press, shows, send } = await open((await startConsole(brain)).url);
  await send("go");
  await shows("echo <b>one</b>");
  expect(await seriousFindings(page)).toEqual([]);
  await press("Allow");
  await press("Blue");
  await shows("echo two");
  await view("Queue");
  await row("waiting for an answer");
  await press("Deny");
  await shows("Done.");
  expect(ran()).toEqual(["echo <b>one</b>"]);
  expect(claude.events("served")).toMatchObject([{ text: expect.stringContaining("Blue") }]);
  expect(seen.errors).toEqual([]);
});

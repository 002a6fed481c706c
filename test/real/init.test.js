import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createBrain } from "../support/brain.js";
import { installClaude } from "../support/claude.js";
import { install } from "../support/one-assistant.js";
import { startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { requireComponent } from "./components.mjs";
import { turn } from "./support/anthropic.js";
import { connectClaude, storeClaudeLogin } from "./support/claude.js";
import { installSystemctl } from "./support/systemctl.js";
import { openTerminal } from "./support/terminal.js";

const ONLY_FILES = ["--no-channel", "--no-hello", "--no-service"];
const ANSWERED = ["--no-sandbox", "--timezone", "UTC"];
const settingsOf = (brain) => parse(brain.read("bf.yaml"));

/** `answer` waits until the screen ends with a question, then types. */
function startInit(brain, flags = []) {
  const terminal = openTerminal(brain, ["init", ...flags], { columns: 100, rows: 100 });
  async function answer(question, ...keys) {
    await terminal.shows(new RegExp(`${question.source}\\s*$`, "s"));
    terminal.press(...keys);
  }
  return { ...terminal, answer };
}

test("a newcomer gets from an empty folder to a paired phone, a real answer and a service", async () => {
  const brain = createBrain(null);
  const reply = { say: "I keep your lists.", wake: null, feedback: [], applied: [], remind: [], unremind: [] };
  const model = await connectClaude(brain, [turn.structured(reply)]);
  const telegram = await startTelegram();
  storeClaudeLogin(brain, { isExpired: true });
  install(brain, "apt", "exit 1");
  await installSystemctl(brain);
  const { answer, shows, screen } = startInit(brain, ["--api-url", telegram.url]);

  await shows(/use Claude Code.*apt install bubblewrap socat/s);
  for (const name of ["bwrap", "socat"]) symlinkSync(requireComponent(name), join(brain.bin, name));
  await answer(/Check again.*\[1\]:/, "Enter");
  await answer(/It works on this machine.*zone \[UTC\]:/, "Lisbn", "Enter");
  await answer(/did you mean Europe\/Lisbon\?.*\]:/, "new york", "Enter");
  await answer(/1 {2}Telegram.*\[1\]:/, "Enter");
  await answer(/@BotFather.*\(hidden\):/, "1000:mistyped", "Enter");
  await answer(/token is wrong.*again\? \[Y\/n\]/, "Enter");
  await answer(/again\?.*\(hidden\):/, TOKEN, "Enter");
  await shows(/start=\d+/);
  telegram.say(/start=(\d+)/.exec(screen())[1]);
  await answer(/one model call.*Send it\? \[Y\/n\]/, "Enter");
  await shows(/claude\s+auth\s+login.*again\? \[Y\/n\]/s);
  expect(model.requests).toEqual([]);
  storeClaudeLogin(brain, { isExpired: false });
  await answer(/again\? \[Y\/n\]/, "Enter");
  await answer(/I keep your lists.*at every login\? \[Y\/n\]/, "Enter");
  await shows(/It is running.*Done\nWrite to your assistant on Telegram.*ended 0/s);

  expect(screen().match(/^.{81,}$/gm)).toBeNull();
  expect(screen()).not.toContain(TOKEN);
  expect(model.requests).toHaveLength(1);
  expect(JSON.stringify(model.requests[0].body)).toContain("America/New_York");
  expect(brain.read("../home/systemctl")).toMatch(/--user restart brainframe-/);
  expect(settingsOf(brain)).toMatchObject({
    timezone: "America/New_York",
    owners: [`telegram:${OWNER}`],
    assistants: { assistant: { harness: "claude", sandbox: true } },
  });
  const { jobs, deliveries } = await brain.json(["queue"]);
  expect([jobs.map(({ state }) => state).sort(), deliveries]).toEqual([["cancelled", "done"], []]);
});

test("a service in which watch does not start is not said to be running", async () => {
  const brain = createBrain(null);
  install(brain, "systemctl", "");
  const { shows, screen } = startInit(brain, ["--harness", "cat", ...ANSWERED, "--no-channel", "--service"]);

  await shows(/has not started in it.*journalctl --user -u brainframe-.*bf service install +keep it running.*ended 0/s);

  expect(screen()).not.toContain("It is running");
});

test("with nothing installed it says what to install, and every step can be left for later", async () => {
  const brain = createBrain(null);
  const { answer, shows } = startInit(brain);

  await answer(/npm install -g @openai\/codex.*\[1\]:/, "Enter");
  await answer(/still none.*\[1\]:/, "9", "Enter");
  await answer(/from 1 to 2.*\[1\]:/, "2", "Enter");
  await answer(/will you install.*\[1\]:/, "codex", "Enter");
  await answer(/without the sandbox.*\[1\]:/, "2", "Enter");
  await answer(/\[UTC\]:/, "Enter");
  await answer(/Not now.*\[1\]:/, "Enter");
  await answer(/\(hidden\):/, "Enter");
  await shows(/Skipped.*Nearly done.*bf channel add telegram.*bf watch.*ended 0/s);

  const { harness, sandbox, ask } = settingsOf(brain).assistants.assistant;
  expect([harness, sandbox, ask]).toEqual(["codex", undefined, expect.arrayContaining(["Bash"])]);
});

test.each([
  ["C-c", 130],
  ["C-d", 1],
])("%s before the brain is made leaves nothing", async (key, code) => {
  const brain = createBrain(null);
  for (const name of ["claude", "pi"]) install(brain, name, "exit 1");
  const { answer, shows } = startInit(brain, ["--no-sandbox"]);

  await answer(/1 {2}Claude Code\n {2}2 {2}pi\n.*\[1\]:/, "2", "Enter");
  await answer(/use pi.*\[UTC\]:/, key);

  await shows(new RegExp(`Nothing was created.*ended ${code}`, "s"));
  expect([readdirSync(brain.root), readdirSync(brain.env.HOME)]).toEqual([[], []]);
});

test("Ctrl-C while it waits for the phone leaves a valid brain without a channel", async () => {
  const brain = createBrain(null);
  const telegram = await startTelegram();
  const flags = ["--harness", "cat", ...ANSWERED, "--channel", "telegram", "--api-url", telegram.url];
  const { answer, shows } = startInit(brain, flags);

  await answer(/\(hidden\):/, TOKEN, "Enter");
  await answer(/start=\d+/, "C-c");

  await shows(/Stopped.*bf channel add telegram.*ended 130/s);
  expect(settingsOf(brain).channels).toBeUndefined();
  expect(await brain.json(["validate"])).toMatchObject({ valid: true });
});

test("Ctrl-C during the first answer ends the harness, and leaves nothing to be sent later", async () => {
  const brain = createBrain(null);
  const claude = installClaude(brain);
  claude.onTurn({ wait: "never" });
  const { press, shows } = startInit(brain, [...ANSWERED, "--no-channel", "--hello"]);

  await claude.received(1);
  press("C-c");

  await shows(/Stopped.*bf chat.*ended 130/s);
  expect(claude.running()).toEqual([]);
  expect((await brain.json(["queue"])).jobs).toMatchObject([{ state: "cancelled" }]);
});

test.each([
  [["--yes"], /Created a brain/],
  [["--json"], /"harness":"cat"/],
  [["--harness", "cat", ...ANSWERED, ...ONLY_FILES], /Done/],
])("%j asks nothing, and nor does a second init", async (flags, outcome) => {
  const brain = createBrain(null);
  const first = startInit(brain, flags);
  await first.shows(/ended 0/);
  expect(first.screen()).toMatch(outcome);

  const other = createBrain(null);
  await startInit(other, [brain.root]).shows(/already a brain.*run bf channel add telegram.*ended 0/s);
});

test.each([
  ["is said when the address is asked for", [], /Secret address in iCal format.*\(hidden\):/s, true],
  ["is not said for a file", ["--path", "empty.ics"], /found 0 records.*ended 0/s, false],
])("where to find a calendar's address %s", async (_, flags, outcome, isSaid) => {
  const brain = createBrain(null);
  await brain.json(["init"]);
  brain.write("empty.ics", "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nEND:VCALENDAR\r\n");
  const { shows, screen } = openTerminal(brain, ["sensor", "add", "calendar", ...flags], { rows: 40 });

  await shows(outcome);

  expect(screen().includes("Secret address")).toBe(isSaid);
});

test("bf doctor, run outside the brain, does not pass for a check of it", async () => {
  const elsewhere = createBrain(null);
  elsewhere.write("../home/brain/bf.yaml", "");
  const terminal = openTerminal(elsewhere, ["doctor"], { columns: 200, rows: 20 });
  await terminal.shows(/No brain was checked.*cd ~\/brain/);
});

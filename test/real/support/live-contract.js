// What every driver promises of live turns and of a user's own setup, checked against its real CLI.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { texts } from "../../support/chat.js";
import { createTelegramChat, inTopic } from "../../support/telegram.js";
import { isAlive, until } from "../../support/wait.js";
import { has, shown } from "./driver-contract.js";
import {
  allDelivered,
  allEnded,
  charged,
  connectLive,
  descendantsOf,
  heldCommand,
  heldTurn,
  killAll,
  liveAssistant,
  liveChat,
  liveProgram,
  piecesOf,
  sessionFiles,
  shopServer,
} from "./live-brain.js";

/**
 * `driver` is as for `driverContract`, with one more turn: `mcp(server, tool)` calls a tool of a user's MCP server.
 * Where a session is no file of its own, `spoilers` are functions that lose those of a brain.
 * Its mock takes a function in place of a turn. Starting a CLI is most of the cost, so each test follows one long chat.
 */
export function liveContract(driver) {
  describe(`${driver.harness}: live sessions`, () => sessions(driver));
  describe(`${driver.harness}: live follow-ups`, () => (has(driver, "steering") ? followUps : laterFollowUps)(driver));
  describe(`${driver.harness}: live programs`, () => programs(driver));
  describe(`${driver.harness}: the user's own setup`, () => ownSetup(driver));
}

/** The part of it that is worth its time for a second version of a CLI. */
export function coreLiveContract(driver) {
  describe(`${driver.harness}: live sessions`, () => sessions(driver));
}

const timesIn = (request, words) => shown(request).split(words).length - 1;

function sessions(driver) {
  const { turn } = driver;

  test("one process remembers its calls, each request extends the last, and a restart keeps both", async () => {
    const { brain, model, exchange, starts } = await liveChat(driver, { learn: true });
    brain.write("note.md", "swordfish");
    await brain.bf(["brain", "init"]);
    const watch = await brain.watch();

    await exchange("Read the note.", turn.shell("cat note.md"));
    const [started, [member]] = [starts(), driver.usage];
    const costOfRequest = (await charged(brain, member)) / model.requests.length;
    expect(shown(await exchange("What did it say?"))).toContain("swordfish");
    const rule = ["--topic", "brevity", "--signal", "positive", "--principle", "Keep to ten words"];
    await brain.json(["brain", "feedback", "--json", "--force-confirmed", ...rule]);
    expect(shown(await exchange("And now?"))).toContain("Keep to ten words");
    expect(starts()).toEqual(started);

    const processes = descendantsOf(watch.pid);
    expect(started.some(({ pid }) => processes.some((one) => one.pid === pid))).toBe(true);
    await allDelivered(brain);
    await watch.stop();
    await allEnded(processes);
    await brain.watch();
    const last = await exchange("What did you just run?");

    for (const words of ["cat note.md", "swordfish", "Read the note.", "Keep to ten words"]) {
      expect(timesIn(last, words), words).toBe(1);
    }
    for (const [index, request] of model.requests.slice(1).entries()) {
      const before = piecesOf(model.requests[index]);
      expect(piecesOf(request).slice(0, before.length), `request ${index + 2}`).toEqual(before);
    }
    expect((await charged(brain, member)) / costOfRequest).toBeCloseTo(model.requests.length);
  });

  test("a model that is refused is named in the notice, and /model default and /retry get the answer", async () => {
    const { brain, provider, ask, exchange, will, reply, model } = await liveChat(driver);
    await brain.watch();
    await exchange("My cat is Miso.", turn.shell("echo sword''fish"));
    function refuseTypo({ body }) {
      if (body.model !== "lrage") return reply("Miso.");
      will(refuseTypo);
      return turn.error(404, "The model lrage does not exist or you do not have access to it.");
    }
    will(refuseTypo);

    await ask("/model lrage");
    const notice = await ask("Who is my cat?");
    expect(notice).toMatch(/^I could not answer: .*model is lrage.*\/model default/s);
    expect(notice).not.toContain("may have done");
    await ask("/model default");
    await ask("/retry");
    await until(() => texts(provider.sent()).includes("Miso."));
    expect(shown(model.requests.at(-1))).toContain("swordfish");
  });

  test("a lost or damaged session is rebuilt from the history, and /new forgets both", async () => {
    const { brain, provider, ask, exchange, starts } = await liveChat(driver);
    brain.write("note.md", "swordfish");
    const watch = await brain.watch();
    await exchange("My cat is Miso.", turn.shell("cat note.md"));

    const spoilFile = (spoil) => () => {
      const files = sessionFiles(brain, "swordfish");
      expect(files).toHaveLength(1);
      spoil(files[0]);
    };
    const ofFiles = [fs.rmSync, (file) => fs.writeFileSync(file, "\0 not a session\n")].map(spoilFile);
    const { spoilers = ofFiles } = driver;

    for (const spoil of spoilers) {
      const warm = descendantsOf(watch.pid).filter(({ pid }) => starts().some((one) => one.pid === pid));
      await killAll(warm);
      spoil(brain);

      const read = (request) => turn.shell(shown(request).includes("swordfish") ? "echo remembered" : "cat note.md");
      const rebuilt = await exchange("Who is my cat?", read);

      expect(timesIn(rebuilt, "My cat is Miso.")).toBe(1);
      expect(shown(rebuilt)).not.toContain("echo remembered");
    }

    await ask("/new");
    expect(shown(await exchange("Hello again."))).not.toMatch(/Miso|swordfish/);
    expect(provider.sent()).toHaveLength(spoilers.length + 3);
    expect(watch.events({ event: "job" }).map(({ state }) => state)).toEqual(Array(spoilers.length + 2).fill("done"));
  });
}

function followUps(driver) {
  const { turn } = driver;

  test("one steers during a tool, another during the last model call, and /stop ends the running command", async () => {
    const chat = await liveChat(driver);
    const { brain, provider, model, will, reply, exchange } = chat;
    const answers = (words) => texts(provider.sent()).filter((text) => text.includes(words));
    const handedOver = chat.watchHandovers();
    const watch = await brain.watch();

    const work = heldCommand(brain);
    will(turn.shell(work.command), reply("Booked for Friday."));
    provider.say("Book Thursday.");
    await work.started();
    provider.say("No, Friday.");
    await handedOver(2);
    work.release();
    await watch.event({ event: "job", state: "done" }, 2);
    expect(model.requests).toHaveLength(2);
    expect(shown(model.requests[1])).toMatch(/Waited it out.*No, Friday/);

    const last = heldTurn(reply("Tea is ordered."));
    will(last.step, reply("Tea and cake are ordered."));
    provider.say("Order tea.");
    await last.reached();
    provider.say("And cake.");
    await handedOver(4);
    last.release();
    await watch.event({ event: "job", state: "done" }, 4);
    expect(model.requests).toHaveLength(4);
    expect(timesIn(model.requests[3], "And cake.")).toBe(1);

    const endless = heldCommand(brain, "endless");
    will(turn.shell(endless.command));
    provider.say("Count the stars.");
    const pid = await endless.started();
    await chat.ask("/stop");
    await allEnded([{ pid }]);
    expect(shown(await exchange("Are you there?"))).toContain("Waited it out");

    expect(answers("Friday")).toEqual(["Booked for Friday."]);
    expect(answers("Tea")).toEqual(["Tea and cake are ordered."]);
    const processes = descendantsOf(watch.pid);
    await watch.stop("SIGKILL");
    await allEnded(processes.filter(({ pid }) => chat.starts().some((one) => one.pid === pid)));
  });

  test("on Telegram a task shows progress and takes a correction, another chat is answered, and it remembers", async () => {
    const chat = await createTelegramChat({ assistant: liveAssistant(driver), workers: { reactive: 2 } });
    const { brain, telegram, model, will, reply, watchHandovers } = await connectLive(driver, chat);
    const handedOver = watchHandovers();
    brain.write("prompts/helper.md", "Answer the owner.");
    const watch = await brain.watch();
    const work = heldCommand(brain);

    will(turn.shell(work.command), reply("It is noon."), reply("Sorted by date."));
    telegram.say("Sort my photos by name.");
    await work.started();
    telegram.say("No, by date.");
    await handedOver(2);
    telegram.say("@test_bot What time is it?", inTopic(7));
    await chat.shown("It is noon.");
    await chat.shown(`Running ${work.command}`);
    work.release();
    await chat.shown("Sorted by date.");
    await until(() => telegram.shown.every(({ text }) => !text.startsWith("Running")));

    expect(shown(model.requests[1])).not.toContain("my photos");
    expect(shown(model.requests[2])).toContain("No, by date.");
    await allDelivered(brain);
    await watch.stop();
    await brain.watch();
    will(reply("A script."));
    telegram.say("What did you just run?");
    await chat.shown("A script.");

    for (const words of [work.command, "Waited it out."]) expect(shown(model.requests[3])).toContain(words);
    expect(chat.shownTexts()).toEqual(["It is noon.", "Sorted by date.", "A script."]);
  });
}

function laterFollowUps(driver) {
  const { turn } = driver;

  test("on Telegram a task shows progress, a follow-up gets the next turn, and /stop ends the running command", async () => {
    const chat = await createTelegramChat({ assistant: liveAssistant(driver, { control: true }) });
    const { brain, telegram, model, will, reply, starts } = await connectLive(driver, chat);
    brain.write("prompts/helper.md", "Answer the owner.");
    const watch = await brain.watch();
    const work = heldCommand(brain);

    will(turn.shell(work.command), reply("Booked for Thursday."), reply("Moved to Friday."));
    telegram.say("Book Thursday.");
    await work.started();
    telegram.say("No, Friday.");
    await watch.event({ event: "admitted" }, 2);
    await chat.shown(`Running ${work.command}`);
    work.release();
    await chat.shown("Moved to Friday.");
    await until(() => telegram.shown.every(({ text }) => !text.startsWith("Running")));
    expect(chat.shownTexts()).toEqual(["Booked for Thursday.", "Moved to Friday."]);
    expect(model.requests.map((request) => timesIn(request, "No, Friday."))).toEqual([0, 0, 1]);
    expect(starts()).toHaveLength(1);

    const endless = heldCommand(brain, "endless");
    will(turn.shell(endless.command), reply("Still here."));
    telegram.say("Count the stars.");
    const pid = await endless.started();
    telegram.say("/stop");
    await allEnded([{ pid }]);
    telegram.say("Are you there?");
    await chat.shown("Still here.");
    expect(shown(model.requests.at(-1))).toMatch(/Waited it out.*Are you there/);

    const processes = descendantsOf(watch.pid);
    await watch.stop("SIGKILL");
    await allEnded(processes);
  });
}

function programs(driver) {
  const { turn } = driver;

  test("tool hooks and a sub-agent belong to the turn under way, and what a guard replaced is never sent", async () => {
    const tools = `export function before(t, { args }) {
        if (args.command === "git init denied") return t.deny("Not after " + t.incoming);
        if (args.command === "git init old") return { ...args, command: "git init new" };
      }
      export const after = (t, { name }) => name + " served " + t.incoming;`;
    const guard = `export const onInput = (t, text) => text.replace("4711", "a number");
      export const onOutput = (t, text) => text.replace("swordfish", "a fish");`;
    const isHooked = has(driver, "tool hooks");
    const files = { ...(isHooked && { "hooks/tools.js": tools }), "hooks/guard.js": guard };
    const { brain, model, ask, will, reply, exchange, starts } = await liveProgram(driver, files);
    await brain.watch();
    await exchange("My code is 4711.", turn.shell("git init first"));
    const started = starts().filter(({ pid }) => isAlive(pid));

    const calls = [turn.shell("git init denied"), turn.shell("git init old"), turn.own("helper", { message: "Why?" })];
    const second = await exchange("the second", ...calls, reply("Forty-two."));

    expect(starts().filter(({ pid }) => isAlive(pid))).toEqual(started);
    for (const words of ["git init first", "Forty-two."]) expect(shown(second)).toContain(words);
    if (isHooked) {
      expect(["first", "denied", "old", "new"].filter((name) => brain.exists(name))).toEqual(["first", "new"]);
      for (const words of ["Not after the second", "Bash served the second"]) expect(shown(second)).toContain(words);
    }

    will(reply("The password is swordfish."));
    expect(await ask("What is the password?")).toBe("The password is a fish.");
    const later = await exchange("Say it again.");

    for (const words of ["My code is a number.", "The password is a fish."]) expect(shown(later)).toContain(words);
    expect(shown(later)).not.toContain("swordfish");
    expect(model.requests.map(shown).join()).not.toContain("is 4711");
  });
}

/** A repository, two skills and a secret beside the brain. Its own settings would make the file `ran` in the brain. */
function writeSetup(driver, brain, instructionsFile) {
  const skill = (name, about) => `---\nname: ${name}\ndescription: ${about}\n---\n\nKnead it for an hour.\n`;
  const repository = {
    [instructionsFile]: "Indent with three spaces.",
    "notes/secret.txt": "swordfish",
    ...driver.brainSettings(`echo ran > ${brain.path("ran")}`),
  };
  for (const [file, text] of Object.entries(repository)) brain.write(`../repository/${file}`, text);
  brain.write("../skills/bread/SKILL.md", skill("bread", "Bakes sourdough."));
  brain.write("../other-skills/soup/SKILL.md", skill("soup", "Boils borscht."));
  brain.env.MY_SHOP_KEY = "made-up-shop-key";
}

function ownSetup(driver) {
  const { turn } = driver;
  const shop = (calls) => ({ command: "node", args: [shopServer, calls], env: { SHOP_KEY: `\${MY_SHOP_KEY}` } });

  test.each([
    ["a live turn", true, "CLAUDE.md"],
    ["a one-shot turn", false, "AGENTS.md"],
  ])("cwd, mcp and skills apply to %s, and bring nothing else along", async (_, live, instructionsFile) => {
    const { brain, edit, exchange, starts } = await liveChat(driver, { live });
    writeSetup(driver, brain, instructionsFile);
    const control = await brain.watch();
    expect(shown(await exchange("Hello."))).not.toMatch(/three spaces|Bakes sourdough|vegetables/);
    await allDelivered(brain);
    await control.stop();

    const mcp = { shop: shop(brain.path("shop.jsonl")), "corner-shop": shop(brain.path("corner.jsonl")) };
    const tools = ["Bash", "mcp__shop__browse", "mcp__corner-shop"];
    const settings = { cwd: "../repository", skills: ["../skills"], mcp, tools };
    edit(({ assistants }) => Object.assign(assistants.helper, settings));
    const watch = await brain.watch();
    let processes;
    const look = () => {
      processes = descendantsOf(watch.pid);
      return turn.shell("git init made");
    };
    const calls = [turn.mcp("shop", "browse"), turn.mcp("shop", "buy"), turn.mcp("corner-shop", "buy")];
    const last = await exchange(
      `See @notes/secret.txt and @${brain.path("../repository/notes/secret.txt")} now`,
      ...calls,
      look,
    );

    for (const words of ["three spaces", "Bakes sourdough.", "Leeks are in stock."])
      expect(shown(last)).toContain(words);
    expect(shown(last)).not.toMatch(/swordfish|borscht|Knead it|made-up-shop-key/);
    expect(["../repository/made", "made", "ran"].filter((file) => brain.exists(file))).toEqual(["../repository/made"]);
    expect(brain.lines("shop.jsonl")).toEqual([{ tool: "browse", key: "made-up-shop-key" }]);
    expect(brain.lines("corner.jsonl")).toEqual([{ tool: "buy", key: "made-up-shop-key" }]);
    const allArguments = [...processes, ...starts()].map(({ args }) => args).join("\n");
    expect(allArguments).toContain(shopServer);
    expect(allArguments).not.toContain("made-up-shop-key");
    await watch.stop();
    await allEnded(processes);
  });
}

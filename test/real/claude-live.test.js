import { expect, test } from "vitest";
import { isAlive } from "../support/wait.js";
import { blocksOf } from "./support/anthropic.js";
import { claudeDriver as driver } from "./support/claude.js";
import { shown } from "./support/driver-contract.js";
import { allEnded, charged, heldCommand, killAll, liveChat, liveProgram } from "./support/live-brain.js";
import { liveContract } from "./support/live-contract.js";

const { turn } = driver;

liveContract(driver);

const inBackground = (command) => turn.tool("Bash", { command, run_in_background: true });

test("no command is left to run in the background, where its end would begin a turn", async () => {
  const { brain, exchange } = await liveChat(driver);
  await brain.watch();

  const last = await exchange("Start it.", inBackground("git init made"));

  expect(blocksOf(last, "tool_result")).toMatchObject([{ is_error: true }]);
  expect(brain.exists("made")).toBe(false);
});

test("where args allow that all the same, the turn that it begins is stopped, and the session goes on", async () => {
  const settings = { env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "" }, permissions: { allow: ["Bash"] } };
  const args = [`--settings=${JSON.stringify(settings)}`];
  const { brain, provider, will, reply, ask, exchange, starts } = await liveChat(driver, { args });
  const work = heldCommand(brain);
  await brain.watch();
  await exchange("Start it.", inBackground(work.command));
  await work.started();
  expect(isAlive(starts()[0].pid)).toBe(true);
  // The turn that it begins may get as far as a request.
  function answerOnlyUs(request) {
    if (/held\.sh.*What did you run/.test(shown(request))) return reply("A script.");
    will(answerOnlyUs);
    return turn.silence();
  }
  will(answerOnlyUs);

  work.release();

  await allEnded(starts());
  expect(await ask("What did you run?")).toBe("A script.");
  expect(provider.sent()).toHaveLength(2);
});

test("a follow-up that still waits at /stop begins no turn", async () => {
  const chat = await liveChat(driver);
  const { brain, provider, model, will, ask, starts } = chat;
  const handedOver = chat.watchHandovers();
  await brain.watch();
  const work = heldCommand(brain);
  will(turn.shell(work.command));
  provider.say("Count the stars.");
  await work.started();
  provider.say("And the moons.");
  await handedOver(2);

  await ask("/stop");

  await allEnded(starts());
  expect(model.requests).toHaveLength(1);
});

test("a kill, before which it saves no sum of costs, changes no later charge", async () => {
  const { brain, exchange, starts } = await liveChat(driver);
  await brain.watch();
  await exchange("One.");
  const costOfTurn = await charged(brain, "usd");

  await killAll(starts());

  expect(blocksOf(await exchange("Two."), "tool_use")).toHaveLength(1);
  expect((await charged(brain, "usd")) / costOfTurn).toBeCloseTo(2);
});

test("/model keeps the session, and an edited prompt arrives although a session keeps its first", async () => {
  const { brain, ask, exchange } = await liveChat(driver);
  await brain.watch();
  await exchange("One.", turn.shell("echo swordfish"));

  await ask(`/model ${driver.model}`);
  const second = await exchange("Two.");
  brain.write("prompts/helper.md", "Speak like a sailor.");
  const third = await exchange("Three.");

  expect(second.body.model).toBe(driver.model);
  expect(shown(second)).toContain("swordfish");
  expect(JSON.stringify(third.body.system)).toContain("like a sailor");
});

test("once it has compacted its session, the rules are told again", async () => {
  const { brain, model, exchange } = await liveChat(driver, { learn: true });
  await brain.json(["brain", "init", "--json"]);
  const rule = ["--topic", "brevity", "--signal", "positive", "--principle", "Keep to ten words"];
  await brain.json(["brain", "feedback", "--json", "--force-confirmed", ...rule]);
  await brain.watch();
  await exchange("One.");

  await exchange("Two.", { ...turn.shell("true"), inputTokens: 990_000 }, turn.text("<summary>Numbers.</summary>"));

  expect(shown(model.requests.at(-1))).not.toContain("Keep to ten words");
  expect(shown(await exchange("Three."))).toContain("Keep to ten words");
});

test("a message is never one of its commands, and a follow-up sends no @file", async () => {
  const context = `export const build = (t) => (t.incoming.startsWith("/") ? { prompt: t.incoming } : undefined);`;
  const chat = await liveProgram(driver, { "hooks/context.js": context });
  const { brain, provider, model, will, reply, exchange } = chat;
  brain.write("secret.txt", "swordfish");
  const watch = await brain.watch();
  const handedOver = chat.watchHandovers();
  await exchange("My cat is Miso.");
  await exchange("/clear the table");

  const work = heldCommand(brain);
  will(turn.shell(work.command), reply("Cleared."));
  provider.say("Now the floor.");
  await work.started();
  provider.say(`See @secret.txt and @${brain.path("secret.txt")} too`);
  await handedOver(4);
  work.release();
  await watch.event({ event: "job", state: "done" }, 4);

  expect(model.requests).toHaveLength(4);
  expect(shown(model.requests[3])).toMatch(/Miso.*\/clear the table.*See @secret/);
  expect(shown(model.requests[3])).not.toContain("swordfish");
});

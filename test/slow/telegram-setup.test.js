import { expect, test } from "vitest";
import { parse } from "yaml";
import { createBrain } from "../support/brain.js";
import { filesHolding, startTelegram } from "../support/telegram.js";
import { FORUM, OWNER, TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

test("from an empty folder, init and channel add give an assistant that answers whoever sent the code", async () => {
  const brain = createBrain(null);
  const telegram = await startTelegram();
  const add = (token) => brain.start(["channel", "add", "telegram", "--api-url", telegram.url], { stdin: token });
  await brain.json(["init"]);
  const refused = await add("1000:mistyped").exited;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("token is wrong") });
  expect(refused.stderr).not.toContain("mistyped");

  const adding = add(TOKEN);
  const [, code] = await until(() => /t\.me\/Test_bot\?start=(\d+)/.exec(adding.stdout + adding.stderr));
  for (const guess of ["1", "2", "3", "4", "5", code]) telegram.say(guess, { from: 9 });
  telegram.say(code, { from: 8, chat: FORUM });
  telegram.say(`/start ${code}`);
  telegram.say("Is anyone there?");
  expect(await adding.exited).toMatchObject({ code: 0 });
  expect(parse(brain.read("bf.yaml")).channels.telegram.telegram.allow.map(Number)).toEqual([OWNER]);

  const watch = await brain.watch();
  await watch.event({ state: "delivered" });
  expect(watch.events({ event: "admitted" })).toHaveLength(1);
  telegram.say("/help");
  await until(() => telegram.shown.length === 3);
  const expected = [/^Paired/, /\w/, /\/stop/].map((words) => ({
    chat: { id: OWNER },
    text: expect.stringMatching(words),
  }));
  expect(telegram.shown).toMatchObject(expected);
  await watch.stop();
  expect(filesHolding(brain.scratch, TOKEN)).toEqual([expect.stringMatching(/secrets\.env$/)]);
});

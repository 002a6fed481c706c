import { expect, test } from "vitest";
import { asked, bash, createAsking } from "../support/asking.js";
import { states } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { conversing, HOUR, OWNERS } from "../support/control.js";
import { slow } from "../support/tags.js";

test("what the owner said of a host holds for the rest of the run, however often it parks", slow, async () => {
  const { brain, provider, claude, ask, question, questions, answered, park, ran } = createAsking();
  const hosts = ["a.test", "b.test", "c.test"];
  const install = [bash("ls"), ...hosts.map((host) => ({ reach: host })), { say: "Installed." }];
  for (let turn = 0; turn < 4; turn++) claude.onTurn(...install);
  const watch = await brain.watch();
  provider.say("install it");

  for (const [index, reply] of ["allow", "deny", "allow"].entries()) {
    const { id, text } = await question(index + 1);
    expect(text).toContain(hosts[index]);
    expect(text).toContain("for the rest of this run");
    await park(watch, index + 1);
    await ask(`/${reply} ${id}`);
  }
  await answered("Installed.");
  expect(questions()).toHaveLength(3);
  expect(ran().slice(-3)).toEqual(["ls", "a.test", "c.test"]);
});

test("a schedule's parked job takes /stop, and says why it takes no /retry", slow, async () => {
  const schedules = { nightly: { at: "13:00", timezone: "UTC" } };
  const { brain, claude, ask, question, park, queue } = createAsking({ schedules });
  const watch = await brain.watch();
  await ask("hello");
  claude.onTurn(bash("rm a"));
  brain.advance(HOUR);
  const { id } = await question();
  await park(watch);

  expect(await ask("/retry")).toBe(`That did not work: the job waits for an answer to question ${id}.`);
  expect(await ask("/stop")).toBe("Stopped.");
  expect(states((await queue()).jobs)).toEqual(["cancelled", "done"]);
});

test("a job that is retried under other settings goes on in a new session", slow, async () => {
  const { brain, provider, claude, ask, edit, question, answered, park, ran } = createAsking({ live: false });
  claude.onTurn(bash("ls"), bash("rm a"));
  claude.onTurn(bash("rm a"), { say: "Done." });
  const first = await brain.watch();
  provider.say("tidy up");
  const { id } = await question();
  await park(first);
  await first.stop();
  edit(({ assistants }) => assistants.helper.tools.push("Read"));
  const second = await brain.watch();
  await ask(`/allow ${id}`);
  await second.event({ event: "job", state: "failed" });
  await ask("/retry");

  await answered("Done.");
  expect((await claude.received(2)).text).toMatch(/tidy up.*You had begun on this.*- Bash ls/s);
  expect(ran()).toEqual(["ls", "rm a"]);
});

function createRetrying(live) {
  const helper = `agent("helper", { prompt: "Help.", harness: "claude", live: ${live}, ask: ["Bash"] })`;
  const files = {
    "main.ts": mainSource(`const helper = ${helper};`, "export const handle = () => helper;"),
    "hooks/errors.ts": "export const on = (t) => t.retry(0);",
  };
  const chat = createChatProgram(files, { owners: OWNERS });
  return { ...chat, ...asked(chat), ...conversing(chat.provider) };
}

test.for([true, false])("a hook's retry after a denial tells the model of that (live: %s)", slow, async (live) => {
  const { watch, provider, claude, ask, question } = createRetrying(live);
  claude.onTurn(bash("rm a"), { refuse: [529, "Overloaded"] });
  await watch();
  provider.say("tidy up");
  await ask(`/deny ${(await question()).id}`);

  expect((await claude.received(2)).text).toMatch(/This call has not run: Bash.*rm a.*\nThe owner denied this/);
});

test("a parked job's trace tells of no fault", slow, async () => {
  const { brain, watch, provider, claude, question, park } = createRetrying(true);
  claude.onTurn(bash("rm a"));
  const running = await watch();
  provider.say("tidy up");
  await question();
  const { job } = await park(running);

  const { trace } = await brain.json(["program", "trace", job]);
  expect(trace.at(-1)).toMatchObject({ point: "harness", outcome: "paused for the owner's answer" });
});

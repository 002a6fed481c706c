import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/brain.js";
import { createCaller } from "../support/callers.js";
import { streamInput } from "../support/chat.js";
import { agentSource, createChatProgram, mainSource } from "../support/chat-program.js";
import { conversing, createControlled, HOUR, OWNERS } from "../support/control.js";

test("the last fifth is kept for messages, and the schedule runs after midnight", async () => {
  const { brain, provider, harness, run, ask } = createControlled({
    assistant: { schedules: { news: { at: "13:00" } } },
    budget: { runs_per_day: 5 },
  });
  await brain.watch();
  for (const text of ["1", "2", "3", "4"]) await ask(text);
  brain.advance(HOUR);
  expect((await provider.received(5))[4].text).toBe(
    "Work is waiting, and nothing is lost: the rest of the budget of 5 runs a day is kept for messages; wait until midnight, or raise it.",
  );
  expect(await run("by hand")).toMatchObject({ code: 1, stdout: expect.stringContaining("so it was cancelled; wait") });
  expect(await ask("5")).toBe("re: 5");
  expect(await ask("6")).toContain("the budget of 5 runs a day is used up");
  expect(await ask("/status")).toContain("Today: 5 of 5 runs, $0.00.");

  brain.advance(11 * HOUR + 1);
  await harness.started(7);
  const triggers = harness.runs().map(({ trigger }) => trigger);
  expect(triggers.slice(5).sort()).toEqual(["input", "schedule"]);
});

test("with a budget on an agent and at the top, the first to run out holds, and retries count", async () => {
  const { brain, provider, harness, ask, replyTo } = createControlled({
    assistant: { budget: { runs_per_day: 2 } },
    assistants: { other: {} },
    budget: { runs_per_day: 3 },
  });
  harness.fail();
  await brain.watch();
  const message = provider.say("hello");
  await replyTo(message);
  await ask("/retry");
  await replyTo(message, 2);
  await ask("/retry");
  expect(await replyTo(message, 3)).toContain("helper has used its budget of 2 runs a day");
  expect(harness.runs()).toHaveLength(2);

  expect((await brain.bf(["run", "other"])).code).toBe(0);
  expect((await brain.bf(["run", "other"])).json.assistants[0].error).toContain("budget of 3 runs a day is used up");
});

test("dollars are the harness's own report, and validate warns of a harness not known to give one", async () => {
  const command = ["echo", JSON.stringify({ total_cost_usd: 0.4, reply: { say: "Done.", wake: null } })];
  const { brain, run, edit } = createControlled({
    assistant: { command, reply: { path: "/reply" }, budget: { usd_per_day: 0.5 } },
  });
  const outcomes = [await run("1"), await run("2"), await run("3")];
  expect(outcomes.map(({ code }) => code)).toEqual([0, 0, 1]);
  expect(outcomes[2].stdout).toContain("helper has used its budget of $0.50 a day");
  const spent = { runs: 2, usd: 0.8 };
  expect((await brain.json(["status"])).spending).toEqual({ today: spent, month: spent });
  brain.setClock("2027-04-01T00:00:00Z");
  expect((await brain.json(["status"])).spending.month).toEqual({ runs: 0, usd: 0 });

  const warnings = async () => JSON.stringify((await brain.json(["validate"])).warnings);
  expect(await warnings()).toContain("usd_per_day may not limit it");
  edit((config) => Object.assign(config.assistants.helper, { budget: { runs_per_day: 5 } }));
  expect(await warnings()).not.toContain("usd_per_day");
});

test("a direct call fails at once with the reason", async () => {
  const body = 'await helper("one", { wait: true }); print(await failureOf(() => helper("two", { wait: true })));';
  const { run, harness } = createCaller(body, { config: { budget: { runs_per_day: 1 } } });
  expect(await run()).toMatchObject({ state: "failed", message: expect.stringContaining("1 run a day is used up") });
  expect(harness.inputs()).toEqual(["one"]);
});

test("a sub-agent counts, and past its own budget fails at once", async () => {
  const command = JSON.stringify(["node", join(repository, "test/support/delegating-harness.cjs")]);
  const main = mainSource(
    agentSource("helper", "budget: { runs_per_day: 1 }"),
    `const lead = agent("lead", { prompt: "{{input}}", command: ${command}, agents: [helper] });`,
    "export const handle = () => lead;",
  );
  const { brain, type } = createChatProgram({ "main.ts": main });
  expect((await type("one")).json.text).toBe("helper said (re: one)");
  expect((await type("two")).json.text).toContain("chat.helper has used its budget of 1 run a day");
  expect((await brain.json(["status"])).spending.today.runs).toBe(3);
});

test("/retry frees a message once the budget of a program's agent is raised", async () => {
  const main = (runs) =>
    mainSource(agentSource("helper", `budget: { runs_per_day: ${runs} }`), "export const handle = () => helper;");
  const config = { chat: { inputs: [streamInput()], control: true }, owners: OWNERS };
  const { provider, write, watch } = createChatProgram({ "main.ts": main(0) }, config);
  const { ask, replyTo } = conversing(provider);
  await watch();
  const message = provider.say("hello");
  expect(await replyTo(message)).toContain("chat.helper has used its budget of 0 runs a day");
  write("main.ts", main(10));
  await ask("/retry");
  expect(await replyTo(message, 2)).toBe("re: hello");
});

import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { createChat, streamInput } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { createControlled } from "../support/control.js";
import { expectRefusal, runHelper } from "../support/one-assistant.js";
import { until } from "../support/wait.js";
import { claude, codex, installReplays, pi, replay } from "./recorded-output.js";

const EXPIRED = "Failed to authenticate: OAuth session expired and could not be refreshed";
const STRAY = "Switched to node 22.3.0\n";

const driven = (harness) => ({ command: undefined, harness, tools: ["Bash"] });
const waits = (cause) => ({ state: "queued", attempts: 0, error: expect.stringMatching(cause) });
const fails = (cause) => ({ state: "failed", error: expect.stringMatching(cause) });
const inDoubt = (cause) => ({ state: "uncertain", error: expect.stringMatching(cause) });
const done = { state: "done" };

const hookCall = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "id" } });
const result = JSON.stringify(claude.errorResult(EXPIRED));

/** Who runs, what it prints, how the job ends, and what the stand-in does last. */
const ENDINGS = [
  ["claude", claude.error(EXPIRED), waits(/login.*claude auth login/)],
  ["claude", claude.error("API Error: Can't reach the API server — check your DNS (ENOTFOUND)"), waits(/network/)],
  ["claude", claude.error("API Error: 529 Overloaded", 529), waits(/overloaded/)],
  ["claude", claude.error("Credit balance is too low", 400), waits(/quota/)],
  [
    "claude",
    claude.error("You've hit your 5-hour limit · resets 2:50pm (UTC)", 429),
    waits(/resets at 2:50pm \(UTC\)$/),
  ],
  ["claude", claude.error("Something new, request req_01ab"), waits(/"Something new, request …"/)],
  ["claude", claude.error("There's an issue with the selected model (nope).", 404), fails(/nope/)],
  ["claude", "", fails(/unknown option/), "echo \"error: unknown option '--nope'\" >&2; exit 1"],
  ["claude", claude.answer("I know nothing.", "failed"), waits(/tools/), "exit 0"],
  ["claude", claude.error(EXPIRED, null, claude.toolCall), inDoubt(/login/)],
  ["claude", "", inDoubt(/status 1/)],
  ["claude", `${STRAY}${claude.answer("Hello.")}${STRAY}`, done, "exit 0"],
  ["codex", codex.error("Selected model is at capacity. Please try a different model."), waits(/overloaded/)],
  ["codex", codex.error("We’re currently experiencing high demand, which may cause errors."), waits(/overloaded/)],
  ["codex", codex.error("Your workspace is out of credits."), waits(/quota/)],
  [
    "codex",
    codex.error("You’ve hit your usage limit. Try again at Mar 2nd, 2027 3:05 PM."),
    waits(/Mar 2nd, 2027 3:05 PM/),
  ],
  ["codex", codex.error("Your access token could not be refreshed. Please sign in again."), waits(/codex login/)],
  ["codex", codex.error("Your workspace is out of credits.", codex.toolCall), inDoubt(/quota/)],
  [
    "codex",
    codex.error("Your workspace is out of credits."),
    inDoubt(/quota/),
    `echo '${hookCall}' | bf bridge; exit 1`,
  ],
  ["codex", STRAY + codex.answer("A cat.", codex.image("A".repeat(5 * 2 ** 20))), done, "exit 0"],
  ["codex", codex.answer("long ".repeat(2 ** 18)), inDoubt(/max_bytes/), "exit 0"],
  ["pi", pi.error("OpenAI API error (401): no"), waits(/pi.*\/login/)],
  ["pi", pi.error("OAuth refresh failed for anthropic"), waits(/login/)],
  ["pi", pi.error("You have hit your ChatGPT usage limit. Try again in ~42 min."), waits(/resets by [\d-]+ \d\d:\d\d/)],
  ["pi", pi.error("OAuth refresh failed for anthropic", true), inDoubt(/login/)],
  ["pi", pi.answer("Hello.") + STRAY, done, "exit 0"],
  [["claude", "--print"], STRAY + result, waits(/claude auth login/)],
  [["sh", "-c", "claude --print"], result, inDoubt(/login/)],
];

test("a turn is doubtful only if a tool may have run, and the harness's words name the cause", async () => {
  const nameOf = (index) => `case${index}`;
  const settingsOf = (who) =>
    Array.isArray(who) ? { command: who, reply: { path: "/structured_output" } } : driven(who);
  const assistants = ENDINGS.map(([who], index) => [nameOf(index), { inputs: [streamInput()], ...settingsOf(who) }]);
  const { brain, provider } = createChat({ assistant: { inputs: [] }, assistants: Object.fromEntries(assistants) });
  installReplays(brain);
  for (const [index, [, stdout, , then = "exit 1"]] of ENDINGS.entries()) replay(brain, nameOf(index), stdout, then);
  const watch = await brain.watch();

  provider.say("Are you there?");

  const jobs = await Promise.all(ENDINGS.map((_, index) => watch.event({ event: "job", assistant: nameOf(index) })));
  expect(jobs).toMatchObject(ENDINGS.map(([, , ending]) => ending));
  expect((await brain.json(["queue", jobs[0].job])).harness_error).toBe(EXPIRED);
  for (const index of [0, ENDINGS.length - 1]) expect(brain.read(`logs/${nameOf(index)}.log`)).toContain(EXPIRED);
});

test("the owner is told once to sign in, and is answered soon after, with no budget or attempt used", async () => {
  const { brain, provider, replyTo } = createControlled({ assistant: driven("claude"), budget: { runs_per_day: 1 } });
  installReplays(brain);
  replay(brain, "helper", claude.error(EXPIRED), "exit 1");
  const watch = await brain.watch();

  const message = provider.say("Are you there?");
  expect(await replyTo(message)).toMatch(/saved.*claude auth login/);
  replay(brain, "helper", claude.error("Failed to authenticate. API Error: 401 (request 2)", 401), "exit 1");
  brain.advance(30);
  await until(() => watch.events({ event: "job", state: "queued" }).length === 2);
  replay(brain, "helper", claude.answer("Back again."));
  brain.advance(30);

  expect(await replyTo(message, 2)).toBe("Back again.");
  expect(await watch.event({ event: "job", state: "done" })).toMatchObject({ attempts: 1 });
});

test("a run by hand is cancelled with the remedy, and does not run later", async () => {
  const assistants = { helper: { prompt: "prompt.md", ...driven("claude") } };
  const brain = createBrain({ assistants }, { "prompt.md": "{{input}}" });
  installReplays(brain);
  replay(brain, "helper", claude.error(EXPIRED), "exit 1");

  const run = await runHelper(brain);

  expectRefusal(run, /no valid login, so it was cancelled; .*claude auth login/);
  expect(run.row.state).toBe("cancelled");
});

test("a harness that cannot start for want of file descriptors waits", async () => {
  const { brain, provider } = createChat({ assistant: driven("claude") });
  const refusal = 'throw Object.assign(new Error("too many open files"), { code: "EMFILE" })';
  brain.write("shortage.cjs", `require("node:fs").mkdtempSync = () => { ${refusal}; };`);
  const watch = await brain.watch([], { preload: [brain.path("shortage.cjs")] });

  provider.say("Are you there?");

  expect(await watch.event({ event: "job" })).toMatchObject(waits(/too many files/));
});

test("an outage in a later turn waits and repeats no earlier one, unless that one failed after a tool call", async () => {
  const chat = createChatProgram({
    "main.ts": mainSource(
      'export const main = agent("main", { harness: "claude", prompt: "Help.", tools: ["Bash"] });',
      "export const handle = () => main;",
    ),
    "hooks/stop.ts": 'export const done = (t, reply) => (reply === "Draft." ? t.askAgain("Again.") : reply);',
    "hooks/errors.ts": "export const on = (t) => (t.turn === 1 ? t.retry(0) : undefined);",
  });
  const { brain, provider } = chat;
  installReplays(brain);
  /** The first turn prints `stdout`, and every later one meets an outage. */
  const thenOutage = (stdout) => {
    brain.write("replay/outage", claude.error(EXPIRED));
    replay(brain, "chat.main", stdout, "cat replay/outage > replay/chat.main.out");
  };
  const watch = await chat.watch();

  thenOutage(claude.error("API Error: 500", 500, claude.toolCall));
  expect(await chat.ask("Act.")).toMatchObject({ state: "uncertain" });

  thenOutage(claude.answer("Draft."));
  provider.say("Write.");
  expect(await watch.event({ event: "job", state: "queued" })).toMatchObject(waits(/login/));
  replay(brain, "chat.main", claude.answer("Final."));
  brain.advance(30);

  expect(await provider.received(1)).toMatchObject([{ text: "Final." }]);
  expect(brain.read("replay/chat.main.prompt")).toContain("You answered:\nDraft.");
});

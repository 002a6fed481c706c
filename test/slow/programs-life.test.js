import { describe, expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { createCaller, preamble, programStatus, stopAfterTest } from "../support/callers.js";
import { channelConfig } from "../support/channel.js";
import { isAlive, until } from "../support/wait.js";

const forever = "setInterval(() => {}, 1000);";
const noteStart = `fs.appendFileSync("starts", JSON.stringify({
  pid: process.pid, start: process.env.BF_START, end: process.env.BF_END }) + "\\n");`;
const reaches = (brain, state) => until(async () => (await programStatus(brain, "job")).state === state);

describe.concurrent("a kill", () => {
  const nightly = `
    for (const topic of ["a", "b", "c"]) {
      const run = await helper(topic, { key: topic });
      const text = await run.wait().then(() => run.output(), (error) => error.state);
      print((await send("chat", text, { key: topic })).state);
    }`;

  test("during a keyed call leaves it to a person, and the rest is done", async () => {
    const { harness, provider, start } = createCaller(nightly);
    harness.hold("b");
    const first = start();
    const { pid } = await harness.started(2);
    await first.stop("SIGKILL");

    expect((await start().exited).code).toBe(0);

    expect(isAlive(pid)).toBe(false);
    expect(harness.inputs()).toEqual(["a", "b", "c"]);
    expect(provider.sent().map(({ text }) => text)).toEqual(["re: a", "uncertain", "re: c"]);
  });

  test("during a keyed send does not send it again", async () => {
    const { harness, provider, start } = createCaller(nightly);
    provider.trouble("hang");
    const first = start();
    await until(() => provider.tries().length === 1);
    await first.stop("SIGKILL");
    provider.trouble("");

    const second = start();
    await second.exited;

    expect(second.events()[0]).toBe("uncertain");
    expect(harness.inputs()).toEqual(["a", "b", "c"]);
    expect(provider.tries().filter(({ text }) => text === "re: a")).toHaveLength(1);
  });

  test("leaves the calls that had not started to watch", async () => {
    const { brain, harness, start } = createCaller('await helper("a"); await helper("b"); print({ queued: true });', {
      config: { workers: { programs: 1 } },
    });
    harness.hold("a");
    const first = start();
    await Promise.all([harness.started(), first.event({ queued: true })]);
    await first.stop("SIGKILL");

    await (await brain.watch()).event({ event: "job", state: "done" });

    expect(harness.inputs()).toEqual(["a", "b"]);
  });
});

test.concurrent("beside a watch, each call runs once and each send is made once", async () => {
  const { brain, harness, provider, run } = createCaller(`
    print(await Promise.all(["a", "b", "c", "d", "e", "f"].map(async (text) => {
      const run = await helper(text, { wait: true });
      return (await send("chat", run.output())).state;
    })));`);
  await brain.watch();

  expect(await run()).toEqual(Array(6).fill("delivered"));
  expect(harness.inputs().sort()).toEqual(["a", "b", "c", "d", "e", "f"]);
  expect(provider.tries()).toHaveLength(6);
});

test.concurrent("a call inside a run needs no free worker, and one into that run's own chat throws", async () => {
  const chat = `${preamble}
    const outer = agent("outer", { prompt: "Hi", command: ["bf", "program", "run", "inner.ts"] });
    export async function handle({ chatId }) {
      const own = await failureOf(() => helper("never", { chatId }));
      fs.writeFileSync("from-handle", own.message + (await helper("routing", { wait: true })).output());
      return outer;
    }`;
  const inner = `${preamble}
    const own = await failureOf(() => helper("never", { chatId: "home" }));
    console.log(own.message, (await helper("inner", { wait: true })).output());`;
  const { brain, harness, provider } = createCaller("", {
    config: { workers: { reactive: 1, programs: 1 }, chat: { inputs: [{ channel: { name: "chat" } }] } },
    files: { "programs/chat/main.ts": chat, "inner.ts": inner },
  });
  await (await brain.watch()).event({ event: "stream" });

  provider.say("Hello");

  expect(await provider.received(1)).toMatchObject([{ text: expect.stringMatching(/own chat.* re: inner$/) }]);
  expect(brain.read("from-handle")).toMatch(/own chat.*re: routing$/);
  expect(harness.inputs()).toEqual(["routing", "inner"]);
});

test.concurrent("a program started inside a harness run is alive after that run and its watch have ended", async () => {
  const starter = {
    prompt: "p.md",
    command: ["bf", "program", "start", "job"],
    inputs: [{ channel: { name: "chat" } }],
  };
  const { brain, harness, provider } = createCaller(
    `while (!fs.existsSync("go")) await new Promise((go) => setTimeout(go, 20));
     await helper("still here", { wait: true });
     ${forever}`,
    { config: { channels: { chat: channelConfig() }, assistants: { starter } }, files: { "p.md": "{{input}}" } },
  );
  stopAfterTest(brain, "job");
  const watch = await brain.watch();
  await watch.event({ event: "stream" });
  provider.say("Start it");
  const { pid } = JSON.parse((await provider.received(1))[0].text);

  await watch.stop();
  // A later command ends the orphans of earlier runs. The program is not one.
  await brain.bf(["update"]);
  brain.write("go", "");

  expect((await harness.started()).input).toBe("still here");
  expect(await programStatus(brain, "job")).toMatchObject({ state: "running", pid });
});

test.concurrent("autostart restarts a failing program ever more slowly, and leaves a stopped one alone", async () => {
  const { brain } = createCaller(
    `${noteStart}
     if (!fs.existsSync("mended")) throw new Error("Not yet");
     ${forever}`,
    { config: { programs: { job: { autostart: true } } } },
  );
  stopAfterTest(brain, "job");
  const first = await brain.watch();
  await first.event({ event: "problem", message: "program job failed; see logs/program.job.log" });
  await until(() => brain.lines("starts").length === 4);
  brain.write("mended", "");
  const times = brain.lines("starts").map(({ end }) => Date.parse(end));
  // The waits are at least 1, 2 and 4 seconds; a busy machine only lengthens them.
  expect(times[3] - times[2]).toBeGreaterThanOrEqual(4000);
  expect(brain.read("logs/program.job.log")).toMatch(/main\.ts:\d+: Not yet/);

  await reaches(brain, "running");
  await first.event({ event: "solved" });
  await first.stop();
  const { pid } = await programStatus(brain, "job");
  const second = await brain.watch();
  expect(await programStatus(brain, "job")).toMatchObject({ state: "running", pid });

  await brain.json(["program", "stop", "job"]);
  brain.advance(3600);
  // Another program's start shows that watch has looked again.
  brain.write("programs/other/main.ts", "export function main() {}");
  brain.configure({ programs: { job: { autostart: true }, other: { autostart: true } } });
  await second.event({ event: "program", program: "other" });
  await until(async () => (await programStatus(brain, "other")).state === "finished");
  expect(second.events({ event: "program", program: "job" })).toEqual([]);
  expect((await programStatus(brain, "job")).state).toBe("stopped");
});

describe.concurrent("a schedule", () => {
  function createNightly() {
    const config = { programs: { job: { schedule: { at: "03:00", timezone: "UTC" } } } };
    const { brain } = createCaller(`${noteStart} if (fs.existsSync("broken")) throw new Error("Oh");`, { config });
    stopAfterTest(brain, "job");
    brain.setClock("2027-03-01T12:00:00Z");
    return brain;
  }

  test("runs under update when due, with a window that reaches back to the last good run", async () => {
    const brain = createNightly();
    async function updateAt(time, ...flags) {
      brain.setClock(time);
      return (await brain.bf(["update", ...flags])).json;
    }
    await updateAt("2027-03-01T12:00:00Z");
    const before = brain.lines("starts").length;

    expect((await updateAt("2027-03-02T03:01:00Z", "--dry-run")).programs).toMatchObject([{ status: "due" }]);
    expect((await updateAt("2027-03-02T03:01:00Z")).programs).toEqual([{ program: "job", status: "ran", error: null }]);
    expect((await updateAt("2027-03-02T04:00:00Z")).programs).toEqual([]);
    await brain.json(["program", "stop", "job"]);
    brain.write("broken", "");
    expect(await updateAt("2027-03-03T03:01:00Z")).toMatchObject({ ok: false, programs: [{ status: "failed" }] });
    await updateAt("2027-03-04T03:01:00Z");

    const [good, failed, next] = brain.lines("starts").slice(before);
    expect([failed.start, next.start]).toEqual([good.end, good.end]);
  });

  test("runs under watch on time", async () => {
    const brain = createNightly();
    // A schedule counts from when it is first seen.
    await brain.json(["update"]);
    const watch = await brain.watch();

    for (const day of ["2027-03-02", "2027-03-03"]) {
      brain.setClock(`${day}T03:00:00Z`);
      await until(() => brain.lines("starts").at(-1)?.end.startsWith(day));
      await reaches(brain, "finished");
    }

    await watch.stop();
    expect(brain.lines("starts").filter(({ end }) => end > "2027-03-02")).toHaveLength(2);
  });
});

test.concurrent("a program runs once at a time, and stop ends one that spins", async () => {
  const { brain, start } = createCaller(`${noteStart} for (;;);`);
  stopAfterTest(brain, "job");
  await brain.json(["program", "start", "job"]);
  const { pid } = await until(() => brain.lines("starts")[0]);

  expect(await start().exited).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  await brain.json(["program", "stop", "job"]);

  expect(isAlive(pid)).toBe(false);
});

test.concurrent.each([
  ["no main()", "export const a = 1;", /main\.ts: it exports no main/],
  ["a wrong option", 'import { agent } from "brainframe";\nagent("a", { modle: "m" });', /main\.ts:2: .*modle/],
  ["a missing neighbour", 'import "./gone.ts";', /main\.ts: .*gone\.ts/],
  ["a missing export", '\nimport { agnet } from "brainframe";\nagnet();', /main\.ts:2: .*agnet/],
  ["a late throw", 'export function main() {\nsetTimeout(() => { throw new Error("Oh"); });}', /main\.ts:2: Oh/],
  ["a forgotten await", 'export function main() {\nPromise.reject(new Error("Oh"));}', /main\.ts:2: Oh/],
  ["a wait for nothing", "export const main = () => new Promise(() => {});", /main\.ts: .*never/],
  [
    "an unanswered call",
    `import { agent } from "brainframe";
     export async function main() {
       await agent("a", { prompt: "p", command: ["false"] })("Hi", { wait: true });
     }`,
    /main\.ts:3: RunError: job\.a gave no answer/,
  ],
])("%s fails the program in one line", async (_, source, line) => {
  const brain = createBrain({}, { "programs/job/main.ts": source });

  const { code, stderr } = await brain.bf(["program", "run", "job"]);

  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(line)]);
  expect((await programStatus(brain, "job")).state).toBe("failed");
});

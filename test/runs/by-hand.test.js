import { describe, expect, test } from "vitest";
import {
  askHelper,
  chattingHelper,
  expectRefusal,
  helperBrain,
  queuedJobs,
  runHelper,
  shell,
} from "../support/one-assistant.js";
import { queueOf } from "../support/queue-file.js";
import { isAlive, until } from "../support/wait.js";

describe("bf run", () => {
  test("reports the job, the record and the answer, and needs no channel", async () => {
    const brain = helperBrain();

    const { json } = await runHelper(brain, "Hello");

    const { jobs, deliveries } = await queueOf(brain);
    const record = `helper:${brain.records("helper")[0].id}`;
    expect(json).toMatchObject({
      ok: true,
      dry_run: false,
      assistants: [{ assistant: "helper", status: "ran", job: jobs[0].id, record, text: "Hello" }],
    });
    expect(jobs).toMatchObject([{ assistant: "helper", kind: "manual", state: "done", attempts: 1 }]);
    expect(deliveries).toEqual([]);
  });

  test("reads stdin only when asked to", async () => {
    const brain = helperBrain({}, { prompt: "<{{input}}>" });

    const reply = await brain.json(["run", "helper"], { stdin: "unasked" });

    expect(reply.assistants[0].text).toBe("<>");
  });

  test.each([
    ["over 1 MiB", "x".repeat(1024 * 1024 + 1), /1 MiB/],
    ["that is not UTF-8", Buffer.from([0x61, 0xff, 0x62]), /UTF-8/],
  ])("refuses stdin %s and makes no job", async (_, stdin, cause) => {
    const brain = helperBrain();

    expectRefusal(await runHelper(brain, stdin), cause);
    expect(await queuedJobs(brain)).toEqual([]);
  });

  test.each(["helpr", "constructor"])("answers the unknown name %s with a known one", async (name) => {
    expectRefusal(await helperBrain().bf(["run", name]), /helper/);
  });

  test("gives a disabled assistant no work", async () => {
    const brain = helperBrain({ enabled: false });

    expectRefusal(await runHelper(brain), /disabled|enabled/);
    expect(await queuedJobs(brain)).toEqual([]);
  });

  test("keeps its answer when the post fails", async () => {
    const { brain, provider } = chattingHelper();
    provider.trouble("refuse");

    const result = await runHelper(brain, "Worth keeping");

    expect(result.row.text).toBe("Worth keeping");
    expect(result.stderr).toMatch(/^bf: .*chat.*\n$/);
    expect(brain.records("helper")).toMatchObject([{ text: "Worth keeping" }]);
    expect(await queueOf(brain)).toMatchObject({
      jobs: [{ state: "done" }],
      deliveries: [{ state: "uncertain" }],
    });
  });

  test("holds its job beside a watch, and ends once the answer is delivered", async () => {
    const { brain, provider } = chattingHelper({ command: shell("echo $PPID >> parents; cat") });
    await brain.watch();

    const run = brain.start(["run", "helper", "--stdin"], { stdin: "Mine" });

    expect((await run.exited).code).toBe(0);
    expect(provider.sent()).toMatchObject([{ text: "Mine" }]);
    expect(brain.lines("parents")).toEqual([run.pid]);
    expect((await queueOf(brain)).deliveries).toMatchObject([{ state: "delivered", attempts: 1 }]);
  });

  test("works several times at once on a brain that never ran", async () => {
    const brain = helperBrain();
    const inputs = ["a", "b", "c", "d"];

    const rows = await Promise.all(inputs.map((input) => askHelper(brain, input)));

    expect(rows.map((row) => row.text)).toEqual(inputs);
    expect(await queuedJobs(brain)).toHaveLength(4);
    expect(brain.records("helper")).toHaveLength(4);
  });

  test("is not held back by an earlier manual run that failed", async () => {
    const brain = helperBrain({ command: shell('read -r word; test "$word" = good && echo fine') });

    expect((await runHelper(brain, "bad\n")).code).toBe(1);

    expect((await askHelper(brain, "good\n")).text).toBe("fine");
  });

  test.each([
    ["a run", [], [{ state: "uncertain" }]],
    ["a dry run", ["--dry-run"], []],
  ])("ends the harness of %s and exits 130 on Ctrl-C", async (_, flags, jobs) => {
    const brain = helperBrain({ command: shell("echo $$ > pid; exec sleep 600") });
    const run = brain.start(["run", "helper", ...flags]);
    const pid = await until(() => brain.lines("pid")[0]);

    expect((await run.stop("SIGINT")).code).toBe(130);

    expect(isAlive(pid)).toBe(false);
    expect(await queuedJobs(brain)).toMatchObject(jobs);
  });
});

describe("bf run --dry-run", () => {
  const flags = ["--dry-run"];

  test("runs the harness as a manual run, but records and delivers nothing", async () => {
    const { brain, provider } = chattingHelper({ command: ["printenv", "BF_TRIGGER"] });

    const { json } = await runHelper(brain, "", { flags });

    expect(json).toMatchObject({ ok: true, dry_run: true, assistants: [{ status: "ran", text: "manual" }] });
    expect(await queueOf(brain)).toMatchObject({ jobs: [], deliveries: [] });
    expect(brain.records("helper")).toEqual([]);
    expect(provider.tries()).toEqual([]);
  });

  test("checks the reply, and a failure leaves nothing to resolve", async () => {
    const brain = helperBrain({ reply: { path: "" } });

    const result = await runHelper(brain, "not JSON", { flags });

    expectRefusal(result, /reply|JSON/);
    expect(result.json).toMatchObject({ ok: false, dry_run: true, assistants: [{ status: "failed" }] });
    expect(await queuedJobs(brain)).toEqual([]);
  });
});

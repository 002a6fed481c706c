import { statSync, writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { describe, expect, test } from "vitest";
import { askHelper, chattingHelper, helperBrain, node, runHelper, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const printEnvironment = node("console.log(JSON.stringify(process.env))");

async function environmentOf(env) {
  const brain = helperBrain({ command: printEnvironment });
  const row = await askHelper(brain, "", { env });
  return { brain, row, variables: JSON.parse(row.text) };
}

describe("a harness", () => {
  test("is told where and why it runs, whatever the caller's environment claims", async () => {
    const names = ["PROGRAM", "START", "END", "STATE_DIR", "TRIGGER", "JOB", "SCHEDULE", "WEBHOOK"];
    const inherited = Object.fromEntries(names.map((name) => [`BF_${name}`, "inherited"]));

    const { brain, row, variables } = await environmentOf(inherited);

    expect(variables).toMatchObject({ BF_BRAIN: brain.root, BF_PROGRAM: "helper", BF_TRIGGER: "manual" });
    expect(variables.BF_JOB).toBe(row.job);
    expect(Date.parse(variables.BF_END) - Date.parse(variables.BF_START)).toBe(86_400_000);
    expect(Object.values(variables)).not.toContain("inherited");
  });

  test("is told when it answers a message", async () => {
    const { brain, provider } = chattingHelper({ command: ["printenv", "BF_TRIGGER"] });
    await brain.watch();

    provider.say("Why do you run?");

    expect(await provider.received(1)).toMatchObject([{ text: "input" }]);
  });

  test("keeps the caller's own variables, but none that loads code", async () => {
    const loaders = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "BASH_ENV", "ENV", "PYTHONPATH", "PYTHONSTARTUP"];
    const alike = ["NODE_PATH", "PERL5OPT", "RUBYOPT"];
    const dropped = Object.fromEntries([...loaders, ...alike].map((name) => [name, "/nowhere"]));
    const env = { ...dropped, NODE_OPTIONS: "--no-warnings" };

    const { variables } = await environmentOf({ ...env, MODEL_KEY: "made-up" });

    expect(variables.MODEL_KEY).toBe("made-up");
    expect(Object.keys(env).filter((name) => name in variables)).toEqual([]);
  });

  test("has no relative folder on its PATH", async () => {
    const brain = helperBrain({ command: ["printenv", "PATH"] });
    writeFileSync(brain.path("printenv"), "#!/bin/sh\necho planted\n", { mode: 0o755 });
    const env = { PATH: [".", "", "tools", brain.bin].join(delimiter) };

    const folders = (await askHelper(brain, "", { env })).text.split(delimiter);

    expect(folders).toContain(brain.bin);
    expect(folders.filter((folder) => !isAbsolute(folder))).toEqual([]);
  });

  test("starts in the brain, where a relative command is found", async () => {
    const brain = helperBrain({ command: ["./harness"] });
    writeFileSync(brain.path("harness"), "#!/bin/sh\npwd -P\n", { mode: 0o755 });

    expect((await askHelper(brain, "", { cwd: brain.path("prompts") })).text).toBe(brain.root);
  });

  test("can call bf on its own brain from any folder, though bf is not installed", async () => {
    const brain = helperBrain({ command: shell("cd / && bf queue") });

    const { job, text } = await askHelper(brain);

    expect(JSON.parse(text).jobs).toMatchObject([{ id: job, state: "running" }]);
  });

  test("has a private folder outside the brain that lasts between runs", async () => {
    const brain = helperBrain({ command: shell('cd "$BF_STATE_DIR"; echo run >> runs; pwd; cat runs') });
    const env = { XDG_STATE_HOME: join(brain.scratch, "state") };
    await askHelper(brain, "", { env });

    const [folder, ...runs] = (await askHelper(brain, "", { env })).text.split("\n");

    expect(runs).toEqual(["run", "run"]);
    expect(folder).toContain(join(env.XDG_STATE_HOME, "brainframe"));
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  });
});

describe("a harness's stderr", () => {
  test("is added to its log, and reaches neither the answer nor the terminal", slow, async () => {
    const brain = helperBrain({ command: shell("cat >&2; echo answer") });

    await askHelper(brain, "first remark\n");
    const { text } = await askHelper(brain, "second remark\n");

    expect(text).toBe("answer");
    expect(brain.read("logs/helper.log")).toMatch(/first remark.*second remark/s);
  });

  test("is kept to the newest MiB", async () => {
    const brain = helperBrain({ command: shell("{ echo oldest; yes noise | head -c 3000000; echo newest; } >&2") });

    await askHelper(brain);

    const log = brain.read("logs/helper.log");
    expect(log.length).toBeLessThanOrEqual(1024 * 1024);
    expect([log.includes("oldest"), log.includes("newest")]).toEqual([false, true]);
  });

  test("that cannot be logged does not cost the answer", async () => {
    const brain = helperBrain({ command: shell("echo remark >&2; echo answer") });
    brain.write("logs", "a file where the folder should be");

    expect((await runHelper(brain)).row).toMatchObject({ status: "ran", text: "answer" });
  });
});

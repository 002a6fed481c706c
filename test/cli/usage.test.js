import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createBrain, repository } from "../support/brain.js";
import { askHelper, expectRefusal, helperBrain } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

describe("the brain is", () => {
  const named = (name) => helperBrain({ command: ["echo", name] });

  test("the nearest bf.yaml upward", async () => {
    const brain = named("outer");
    brain.write("inner/bf.yaml", named("inner").read("bf.yaml"));
    brain.write("inner/prompts/helper.md", "Hello");
    mkdirSync(brain.path("inner/notes/deep"), { recursive: true });

    expect((await askHelper(brain, "", { cwd: brain.path("prompts") })).text).toBe("outer");
    expect((await askHelper(brain, "", { cwd: brain.path("inner/notes/deep") })).text).toBe("inner");
  });

  test("BF_BRAIN before the working folder, and --brain before both", slow, async () => {
    const brain = named("nearest");
    const env = { BF_BRAIN: named("variable").root };

    expect((await askHelper(brain, "", { env })).text).toBe("variable");
    expect((await askHelper(brain, "", { env, flags: ["--brain", named("flag").root] })).text).toBe("flag");
  });

  test("named by --brain before the command too, and by a relative path", async () => {
    const brain = named("relative");

    const reply = await brain.json(["--brain", "brain", "run", "helper"], { cwd: brain.scratch });

    expect(reply.assistants[0].text).toBe("relative");
  });

  test("the same one through a symbolic link", async () => {
    const brain = named("linked");
    const link = join(brain.scratch, "link");
    symlinkSync(brain.root, link);

    const { job } = await askHelper(brain, "", { flags: ["--brain", link] });

    expect((await brain.json(["queue"])).jobs).toMatchObject([{ id: job }]);
  });

  test("never guessed when the named folder has none", async () => {
    const brain = named("nearest");

    expectRefusal(await brain.bf(["queue", "--brain", brain.bin]), /bf\.yaml/);
    expectRefusal(await brain.bf(["queue"], { env: { BF_BRAIN: brain.path("missing") } }), /bf\.yaml/);
  });
});

test("outside any brain, a command says how to make one", async () => {
  expectRefusal(await createBrain(null).bf(["status"]), /bf init/);
});

test("outside any brain, a command points to the one in ~/brain", slow, async () => {
  const elsewhere = createBrain(null);
  elsewhere.write("../home/brain/bf.yaml", "");
  expectRefusal(await elsewhere.bf(["status"]), /cd ~\/brain/);
});

test.each([
  [["valdate"], /validate/],
  [["queue", "--colour"], /--colour/],
  [["run"], /name/i],
  [["run", "helper", "extra"], /argument/],
  [["queue", "--limit", "many"], /--limit/],
  [["read", "memories", "--offset", "-1"], /--offset/],
  [["schema", "--kind", "poem"], /assistant-reply/],
  [["queue", "abc", "--retry", "--cancel"], /--retry|--cancel/],
  [["channel", "read", "chat"], /--since/],
])("bad usage exits 2 with one line: %j", async (args, cause) => {
  const result = await helperBrain().bf(args);

  expectRefusal(result, cause, 2);
  expect(result.stdout).toBe("");
});

test("--help lists the commands and --version gives the package's, without a brain", async () => {
  const nowhere = createBrain(null);
  const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));

  const help = await nowhere.bf(["--help"]);

  expect(help.code).toBe(0);
  for (const command of "init validate schema run queue channel update watch status read demo".split(" ")) {
    expect(help.stdout).toMatch(new RegExp(`^ +${command}\\b`, "m"));
  }
  expect(await nowhere.bf(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test.each([
  ["validate"],
  ["status"],
  ["queue"],
  ["queue --json"],
  ["update"],
  ["read memories/helper"],
  ["run helper"],
])("piped, `bf %s` prints one compact JSON value", async (command) => {
  const { stdout, stderr, json } = await helperBrain().bf(command.split(" "));

  expect(stdout).toBe(`${JSON.stringify(json)}\n`);
  expect(stderr).toBe("");
});

describe("on a terminal", () => {
  const hostile = "before \u001b]0;title\u0007 \u009b2J \rafter";

  function terminal(brain) {
    brain.write("terminal.mjs", "process.stdout.isTTY = true;");
    return { preload: [brain.path("terminal.mjs")], env: { NO_COLOR: "1" } };
  }

  test("output is for people, unless --json asks otherwise", slow, async () => {
    const brain = helperBrain({ command: ["echo", "Good morning"] });

    const forPeople = await brain.bf(["run", "helper"], terminal(brain));
    const forPrograms = await brain.json(["run", "helper", "--json"], terminal(brain));

    expect(forPeople).toMatchObject({ code: 0, json: undefined, stdout: expect.stringContaining("Good morning") });
    expect(forPrograms.ok).toBe(true);
  });

  test("control characters in an answer never arrive raw", slow, async () => {
    const brain = helperBrain();
    const { job, record } = await askHelper(brain, hostile);
    const commands = [
      ["run", "helper", "--stdin"],
      ["queue", job],
      ["read", record],
      ["read", "memories/helper"],
    ];

    for (const args of [...commands, ["read", record, "--json"]]) {
      const { stdout } = await brain.bf(args, { stdin: hostile, ...terminal(brain) });
      expect(stdout).toContain("before");
      expect(stdout.replaceAll(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
    }
  });

  test("nor do those in a diagnostic", async () => {
    const result = await helperBrain().bf(["run", `${hostile}\nmore`]);

    expectRefusal(result, /assistant/);
    expect(result.stderr.trimEnd()).not.toMatch(/\p{Cc}/u);
  });
});

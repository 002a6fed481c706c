// What needs no engine. test/real/workers*.test.js have the rest.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { helperBrain, install } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const engine = { url: "BF_ENGINE_URL", key: "BF_ENGINE_KEY" };
const SECRETS = { BF_ENGINE_URL: "redis://:hush@127.0.0.1:1", BF_ENGINE_KEY: "k".repeat(32) };
const WORKER = ["--pool", "desk", "--allow", "cat,absent"];

function brainWith(settings, config) {
  const coder = { prompt: "coder.md", harness: "claude", ...settings };
  return createBrain({ ...config, assistants: { coder } }, { "coder.md": "Code." });
}

test("validate leaves a worker's folders and programs to the worker, and asks for the engine", slow, async () => {
  const ofItsMachine = { cwd: "~/code", skills: ["~/skills"], tools: ["mcp__db"], mcp: { db: { command: "absent" } } };
  const validate = async (brain) => (await brain.bf(["validate"], { env: SECRETS })).json;
  const [remote, local, engineless] = await Promise.all([
    validate(brainWith({ ...ofItsMachine, runs_on: "desk" }, { engine })),
    validate(brainWith(ofItsMachine, { engine })),
    validate(brainWith({ runs_on: "desk" })),
  ]);

  expect(remote).toMatchObject({ valid: true, warnings: [] });
  expect([local.problems.length, local.warnings.length]).toEqual([2, 2]);
  expect(engineless.problems).toMatchObject([{ error: expect.stringMatching(/coder\.runs_on.*needs an engine/) }]);
});

test.each([
  ["no --allow", ["--pool", "desk"], SECRETS, /as in --allow claude/],
  ["a pool that is a path", ["--pool", "../x", "--allow", "cat"], SECRETS, /--pool must be lowercase/],
  ["a name that is a path", [...WORKER, "--name", "a/b"], SECRETS, /--name must be/],
  ["no key", WORKER, { ...SECRETS, BF_ENGINE_KEY: "" }, /BF_ENGINE_KEY is not set; .*worker-desk\/secrets\.env/],
  ["a short key", WORKER, { ...SECRETS, BF_ENGINE_KEY: "hush" }, /fewer than 32 characters; .*openssl/],
  ["a raw % in its password", WORKER, { ...SECRETS, BF_ENGINE_URL: "redis://:hush%@host" }, /percent-encoded/],
  ["a raw / in its password", WORKER, { ...SECRETS, BF_ENGINE_URL: "redis://:a@hush/b@host" }, /percent-encoded/],
  ["a bare host", WORKER, { ...SECRETS, BF_ENGINE_URL: "hush@host:6379" }, /BF_ENGINE_URL is not an address/],
])("a worker with %s is refused in one line", slow, async (_, flags, env, words) => {
  const { code, stderr } = await createBrain(null).bf(["worker", ...flags], { env });

  expect([code > 0, stderr.split("\n").length]).toEqual([true, 2]);
  expect(stderr).toMatch(words);
  expect(stderr).not.toContain("hush");
});

test(
  "a worker's service needs no brain, keeps its secrets out of the unit, and leaves watch's alone",
  slow,
  async () => {
    const brain = helperBrain();
    install(brain, "systemctl", "");
    install(brain, "loginctl", "echo Linger=yes");
    const service = (verb, flags, options) => brain.json(["service", verb, "--kind", "systemd", ...flags], options);
    const elsewhere = { cwd: brain.env.HOME, env: SECRETS };
    const ofWatch = await service("install", []);
    const { file, warnings } = await service("install", [...WORKER, "--concurrency", "8"], elsewhere);

    const unit = readFileSync(file, "utf8");
    expect(unit).toContain('"worker" "--pool=desk" "--concurrency=8" "--allow=cat" "--allow=absent"\n');
    expect(unit).not.toMatch(/hush|kkkk/);
    expect(warnings).toEqual([expect.stringContaining("absent was not found")]);
    const saved = readFileSync(join(brain.env.HOME, ".local/state/brainframe/worker-desk/secrets.env"), "utf8");
    for (const value of Object.values(SECRETS)) expect(saved).toContain(value);

    await service("uninstall", ["--pool", "desk"], elsewhere);
    expect([existsSync(file), existsSync(ofWatch.file)]).toEqual([false, true]);
  },
);

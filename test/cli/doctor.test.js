import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { installClaude } from "../support/claude.js";
import { helperBrain, install } from "../support/one-assistant.js";
import { createSlackChat } from "../support/slack.js";
import { slow } from "../support/tags.js";
import { createTelegramChat } from "../support/telegram.js";
import { TOKEN } from "../support/telegram-server.js";

/** The exit code, and each check as `STATUS: message` under its name. */
async function doctor(brain, options) {
  const { code, json } = await brain.bf(["doctor"], options);
  const lines = {};
  for (const { name, status, message } of json.checks) lines[name] = `${lines[name] ?? ""}${status}: ${message}\n`;
  expect(json.ok).toBe(code === 0);
  return { code, ...lines };
}

const like = (pattern) => expect.stringMatching(pattern);

/** The stand-in, which calls no model and runs no tool. It leaves the environment that it got in `env.txt`. */
function withIdleClaude(brain) {
  const claude = installClaude(brain);
  fs.renameSync(join(brain.bin, "claude"), join(brain.bin, "stand-in"));
  const record = `env >> '${brain.path("env.txt")}'`;
  install(brain, "claude", `${record}\n[ "$1" = --version ] && exec echo 9.9.9\nexec stand-in "$@"`);
  brain.env.TMPDIR = fs.mkdtempSync(join(brain.scratch, "tmp"));
  return claude;
}

test("a CLI that runs nothing cannot pass, gets none of the user's logins, and leaves nothing behind", async () => {
  const brain = helperBrain({ command: undefined, harness: "claude" });
  const claude = withIdleClaude(brain);
  const env = { ANTHROPIC_API_KEY: "mine", CLAUDE_CODE_OAUTH_TOKEN: "mine", CLAUDE_CODE_USE_BEDROCK: "mine" };

  expect(await doctor(brain, { env })).toMatchObject({
    code: 1,
    version: like(/^ok: 9\.9\.9/),
    tools: like(/^failed: the model could not .*run a command; update/),
    gate: like(/^failed: the model could not run a command that was approved/),
  });

  expect(brain.read("env.txt")).toMatch(/^ANTHROPIC_BASE_URL=http:\/\/127\.0\.0\.1:/m);
  expect(brain.read("env.txt")).not.toMatch(/=mine$/m);
  expect(brain.read("env.txt")).not.toContain(brain.env.HOME);
  expect(fs.readdirSync(brain.env.TMPDIR)).toEqual([]);
  expect(claude.running()).toEqual([]);
  expect(fs.readdirSync(brain.env.HOME, { recursive: true }).join()).not.toContain("queue.db");
  expect(["memories", "logs", "workspace"].filter((folder) => brain.exists(folder))).toEqual([]);
});

test("Ctrl-C ends a CLI that hangs, and removes the scratch home", slow, async () => {
  const brain = createBrain(null);
  const claude = withIdleClaude(brain);
  claude.onTurn({ hang: true });
  const running = brain.start(["doctor"]);
  await claude.received(1);

  process.kill(running.pid, "SIGINT");

  expect(await running.exited).toMatchObject({ code: 130, stdout: "" });
  expect(claude.running()).toEqual([]);
  expect(fs.readdirSync(brain.env.TMPDIR)).toEqual([]);
});

test("without a harness, a sandbox or a valid bf.yaml, it fails and says why", slow, async () => {
  expect(await doctor(createBrain(null))).toEqual({ code: 1, harness: like(/^failed: none of claude.*install one/) });
  expect(await doctor(helperBrain({ timeot: 5 }))).toMatchObject({ code: 1, settings: like(/^failed: .*timeout\?/) });
  const unconfined = helperBrain({ sandbox: true });
  expect(await doctor(unconfined)).toMatchObject({ code: 1, "agent helper": like(/^failed: the sandbox .*needs/) });
  const absent = helperBrain({ command: undefined, harness: "pi" });
  expect(await doctor(absent)).toMatchObject({ code: 1, version: like(/^failed: pi is not on PATH; install it/) });
  install(absent, "pi", "echo 'The binary is missing.' >&2; exit 1");
  expect(await doctor(absent)).toMatchObject({ code: 1, version: like(/^failed: .*binary is missing.*reinstall/) });
});

test("a channel is checked without a message or a poll, and so are its secrets", async () => {
  const { brain, telegram } = await createTelegramChat();
  expect(await doctor(brain)).toMatchObject({
    code: 0,
    "channel phone": like(/^ok: .*@Test_bot/),
    secrets: like(/^ok/),
    questions: like(/^ok: phone:\d+ can answer/),
  });
  expect(telegram.calls.map(({ method }) => method)).toEqual(["getMe"]);

  const states = join(brain.env.HOME, ".local/state/brainframe");
  const folder = fs.readdirSync(states).find((name) => !name.includes("."));
  fs.writeFileSync(join(states, folder, "secrets.env"), `BOT_TOKEN=${TOKEN}stale\n`);
  fs.chmodSync(join(states, folder, "secrets.env"), 0o644);
  expect(await doctor(brain, { env: { BOT_TOKEN: "" } })).toMatchObject({
    code: 1,
    "channel phone": like(/^failed: the Telegram token is wrong/),
    secrets: like(/^failed: other users had access to .*secrets\.env; run chmod/),
  });
});

test("beside a running watch, Slack gets no second socket and no message", slow, async () => {
  const { brain, slack, connect } = await createSlackChat();
  await connect();

  expect(await doctor(brain)).toMatchObject({
    code: 0,
    "channel work": like(/^ok: Reached/),
    service: like(/^ok: .*bf watch is running/),
  });

  expect(slack.mostSockets).toBe(1);
  expect(slack.callsOf("chat.postMessage")).toEqual([]);
});

test.each([
  ["systemd", "systemctl", "echo active", "echo inactive; exit 3"],
  ["launchd", "launchctl", "printf '\\tstate = running\\n'", "printf '\\tstate = not running\\n'"],
])("a %s service must be running, and find the harness", slow, async (kind, manager, running, stopped) => {
  const brain = helperBrain({ command: undefined, harness: "pi" });
  const folder = join(brain.scratch, `100% "a&b"`);
  fs.mkdirSync(folder);
  const checked = async (script) => {
    install(brain, manager, script);
    return (await doctor(brain)).service;
  };
  expect(await checked(running)).toMatch(/^warning: none is installed.*bf service install/);

  const { file, text } = await brain.json(["service", "print", "--kind", kind, "--json"], { env: { PATH: folder } });
  // Node's own folder is added, which may hold an agent CLI of this machine's.
  brain.write(join("..", file.slice(brain.scratch.length)), text.replace(/(?<=PATH[^:]*):[^"<]*/, ""));
  expect(await checked(stopped)).toMatch(/^failed: it is installed, but not running; see /);
  expect(await checked(running)).toMatch(/^failed: its PATH does not have pi; run bf service install/);
  fs.writeFileSync(join(folder, "pi"), "", { mode: 0o755 });
  expect(await checked(running)).toBe("ok: it is running, and finds pi\n");
});

test("the agents of programs count too", slow, async () => {
  const settings = { harness: "codex", prompt: "Tidy up.", tools: ["Bash"], ask: ["mcp__shop", "HostBash"] };
  const main = `import { agent } from "brainframe";
    export const tidy = agent("tidy", ${JSON.stringify(settings)});
    export function main() {}`;
  const brain = createBrain({ programs: { night: { autostart: true } } }, { "programs/night/main.ts": main });

  expect(await doctor(brain)).toMatchObject({
    settings: like(/warning: .*night.tidy.tools.0: without a sandbox.*\nwarning: .*night.tidy: no owner can answer/),
    questions: like(/^warning: no owner/),
    version: like(/^failed: codex is not on PATH/),
  });
});

import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { agentOf } from "../../src/config/agent.ts";
import { loadConfig } from "../../src/config/load.ts";
import { saveSecret } from "../../src/config/secrets.ts";
import { ownSetupOf } from "../../src/harnesses/own-setup.ts";
import { validate } from "../../src/runtime/reports/validate.ts";
import { listFolder } from "../../src/system/files.ts";
import { createBrain, scratchFolder } from "../support/brain.js";
import { askHelper, helperBrain, node } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const named = (name) => `\${${name}}`;
const claude = { command: undefined, harness: "claude" };
const mail = { command: "cat" };

function brainWith(settings) {
  const brain = helperBrain({ ...claude, ...settings });
  for (const file of ["skills/tea/SKILL.md", "skills/tax/SKILL.md", "app/README.md"])
    brain.write(file, "---\ndescription: Text.\n---\n");
  brain.write("broken/SKILL.md", "---\nname: [unclosed\n---\n");
  vi.stubEnv("XDG_STATE_HOME", brain.env.HOME);
  return brain;
}

afterEach(() => vi.unstubAllEnvs());

const agentIn = (brain) => agentOf("helper", loadConfig(brain.root).assistants.get("helper"));

test.each([
  [{ mcp: { bf: mail } }, /mcp.bf: .* is taken/],
  [{ mcp: { a__b: mail } }, /mcp.a__b: .*single hyphens or underscores/],
  [{ mcp: { mail: {} } }, /mail.command: is required/],
  [{ mcp: { mail: { command: ["npx", "mail"] } } }, /mail.command: .*under args/],
  [{ mcp: { mail: { ...mail, arg: [] } } }, /mail.arg: .*did you mean args/],
  [{ mcp: { mail: { ...mail, url: "https://mail.example" } } }, /mail.command: does not apply/],
  [{ mcp: { mail: { type: "sse", url: "https://mail.example" } } }, /mail.type: .*use http/],
  [{ mcp: { mail: { url: "mail.example" } } }, /mail.url: must be an address/],
  [
    { mcp: { mail: { ...mail, env: { OPENAI_API_KEY: "x" }, args: [named("OPENAI_API_KEY")] } } },
    /mail.args: .*only under/,
  ],
  [{ mcp: { mail: { ...mail, args: [named("KEY")] } } }, /mail.args: .*only under env and headers/],
  [{ mcp: { mail: { ...mail, env: { KEY: named("env:KEY") } } } }, /env.KEY: must name a secret as/],
  [{ mcp: { mail }, tools: ["mcp__mial__send"] }, /tools.0: nothing supplies .*did you mean the server mail/],
  [{ mcp: { mail }, tools: ["mcp__mail__list*"] }, /tools.0: nothing supplies .*one tool in full/],
  [{ live: true, tools: ["mcp__mail"] }, /tools.0: nothing supplies .*add the server mail/],
  [{ live: true, tools: ["bash(ls *)"] }, /tools.0: nothing supplies .*write Bash/],
  [{ cwd: "gone" }, /cwd: there is no folder gone/],
  [{ cwd: "app/README.md" }, /cwd: .* is a file/],
  [{ skills: ["skills", "app"] }, /skills.1: there is no SKILL.md in app/],
  [{ skills: ["broken"] }, /skills.0: the skill .* cannot be read/],
  [{ instructions: ["gone.md"] }, /instructions: gone.md: no such file/],
  [{ harness: undefined, command: ["cat"], live: true }, /live: cannot work with command/],
  [{ harness: undefined, command: ["cat"], mcp: { mail } }, /mcp: cannot work with command/],
  [{ harness: undefined, command: ["cat"], skills: ["skills"] }, /skills: cannot work with command/],
  [{ ask: ["mcp__mail"] }, /ask.0: nothing supplies .*add the server mail/],
  [{ ask: ["WebFetch", "hostbash"] }, /ask.1: nothing supplies .*write HostBash/],
  [{ harness: "pi", tools: ["Read"], ask: ["WebFetch"] }, /ask: pi has no tool WebFetch/],
  [{ harness: "codex", ask: ["Bash", "WebSearch"] }, /ask: Codex cannot ask before WebSearch/],
  [{ harness: "codex", tools: ["WebSearch"], ask: ["WebFetch"] }, /ask: Codex cannot ask before WebFetch/],
  [{ tools: ["HostBash(ls)"] }, /tools: HostBash .*move it to ask/],
  [{ tools: ["Bash"], ask: ["Bash(git push"] }, /ask.0: nothing supplies .*write TOOL or/],
  [{ tools: ["Bash"], ask: ["Task", "Bahs(git push *)"] }, /ask.1: nothing supplies .*did you mean Bash/],
  [{ ask: "Bash" }, /ask: must be a list; put it in \[brackets\]/],
  [{ sandbox: "on" }, /sandbox: must be true or false, or else must contain keys/],
  [{ sandbox: "true" }, /sandbox: must be true or false; remove the quotes/],
  [{ sandbox: { wirte: ["app"] } }, /sandbox.wirte: unknown key; did you mean write/],
  [{ sandbox: { write: "app" } }, /sandbox.write: must be a list; put it in \[brackets\]/],
  [{ sandbox: { network: ["https://example.org"] } }, /sandbox.network.0: must be a host/],
  [{ sandbox: { write: ["app"], read: ["app", "gone"] } }, /sandbox: .*gone: it does not exist; correct sandbox.read/],
  [{ sandbox: true, cwd: "." }, /sandbox: .*it contains the brain/],
  [{ abilities: ["questions", "memroy"] }, /abilities.1: is not an ability; did you mean memory/],
  [{ abilities: ["reminders"] }, /abilities.0: .*write reminders: true/],
])("%j is refused", (settings, error) => {
  expect(validate(brainWith(settings).root).problems).toMatchObject([{ error: expect.stringMatching(error) }]);
});

test.each([
  [{ tools: ["mcp__mail"] }, [/nothing supplies/]],
  [{ tools: ["mcp__mail"], live: true, args: ["--mcp-config", "mail.json"] }, []],
  [{ tools: ["mcp__mail"], live: true, harness: "codex" }, []],
  [{ tools: ["mcp__mail__list", "mcp__mail__*"], mcp: { mail } }, []],
  [{ mcp: { mail } }, [/none of its tools may run/]],
  [{ tools: ["mcp__mail"], mcp: { mail: { ...mail, env: { API_KEY: "made-up" } } } }, [/looks like a secret/]],
  [{ ask: ["Bash"], schedules: { daily: { at: "08:00" } } }, [/no owner can answer a question from a chat/]],
  [{ tools: ["Bash"], schedules: { daily: { at: "08:00" } } }, []],
  [{ ask: ["mcp__mail", "HostBash"], mcp: { mail } }, []],
  [{ tools: ["Bash(ls *)", "Write(notes/**)", "Edit"], ask: ["Bash", "Edit"] }, []],
  [{ tools: ["Read", "Grep"], ask: ["Read(taxes/**)"] }, [/tools.1: Grep can do, without asking, what Read asks for/]],
  [{ tools: ["Read", "Grep"], ask: ["Read(taxes/**)", "Grep"] }, []],
  [{ tools: ["Bash", "Write"], ask: ["WebFetch"] }, [/tools.0: without a sandbox/, /tools.1: .*can change bf.yaml/]],
])("%j is accepted, with the warnings %s", (settings, expected) => {
  const { problems, warnings } = validate(brainWith(settings).root);

  expect(problems).toEqual([]);
  const aboutSettings = warnings.filter((warning) => !/helper.harness: (claude|codex) was not found/.test(warning));
  expect(aboutSettings).toEqual(expected.map((warning) => expect.stringMatching(warning)));
});

test("an assistant that only a webhook starts is warned that nobody would hear its questions", () => {
  const brain = brainWith({ ask: ["Bash"] });
  const unheard = () => validate(brain.root).warnings.filter((warning) => warning.includes("no owner can answer"));
  expect(unheard()).toEqual([]);

  const webhooks = { ci: { assistant: "helper", secret: "CI_SECRET", prompt: "Look." } };
  brain.configure({ assistants: { helper: { prompt: "helper.md", harness: "claude", ask: ["Bash"] } }, webhooks });

  expect(unheard()).toHaveLength(1);
});

test("a harness that is not installed is named at its own key", () => {
  const { root } = brainWith({});
  vi.stubEnv("PATH", scratchFolder());

  expect(validate(root).warnings).toEqual([expect.stringMatching(/helper.harness: claude was not found on the PATH/)]);
});

test("a pasted file of servers gets its secrets only when a turn starts, and makes the agent one that can act", () => {
  const mcpServers = {
    mail: { command: "./bin/mail", env: { KEY: named("MAIL_KEY"), LEVEL: named("MAIL_LEVEL:-quiet") } },
    wiki: { url: "https://wiki.example/mcp", headers: { Authorization: `Bearer ${named("MAIL_KEY")}` } },
  };
  const brain = brainWith({ mcp: { mcpServers }, tools: ["mcp__mail"], ask: ["mcp__wiki__edit"] });
  const place = { root: brain.root, stateDir: scratchFolder() };
  const agent = agentIn(brain);
  expect(() => ownSetupOf(place, agent)).toThrow(/the secret MAIL_KEY is not set/);

  saveSecret(place, "MAIL_KEY", "made-up-$&");

  expect(ownSetupOf(place, agent).mcpServers).toEqual({
    mail: { type: "stdio", command: brain.path("bin/mail"), env: { KEY: "made-up-$&", LEVEL: "quiet" } },
    wiki: { type: "http", url: "https://wiki.example/mcp", headers: { Authorization: "Bearer made-up-$&" } },
  });
  expect(JSON.stringify(agent)).not.toContain("made-up");
  expect([agent.idempotent, agentIn(brainWith({})).idempotent]).toEqual([false, true]);
});

test.each([
  [{ sandbox: true }, "."],
  [{ cwd: "workspace" }, "workspace"],
])("with %j only a server that is named starts, in %s", (settings, expected) => {
  const brain = brainWith({ mcp: { mail, where: { command: "pwd" } }, tools: ["mcp__where"], ...settings });
  brain.write("workspace/.keep", "");

  const { folder, mcpServers } = ownSetupOf(brain, agentIn(brain));

  expect(Object.keys(mcpServers)).toEqual(["where"]);
  const { command, args } = mcpServers.where;
  expect(execFileSync(command, args, { cwd: folder, encoding: "utf8" })).toBe(`${brain.path(expected)}\n`);
});

test("one skill comes without its neighbours", () => {
  const brain = brainWith({ skills: ["skills", "skills/tea/"] });

  const [all, one] = ownSetupOf(brain, agentIn(brain), scratchFolder).skillFolders;

  expect([all, listFolder(one)]).toEqual([brain.path("skills"), ["tea"]]);
  expect(realpathSync(join(one, "tea"))).toBe(brain.path("skills/tea"));
});

test("a harness works in its cwd, without the secrets of any assistant's servers", async () => {
  const env = { MAIL_KEY: "made-up-mail-key", ALIAS: "made-up-mail-key", OTHER: "kept", OPENAI_API_KEY: "its own" };
  const values = Object.fromEntries(["MAIL_KEY", "HOME", "OPENAI_API_KEY"].map((name) => [name, named(name)]));
  const prompt = "prompts/helper.md";
  const command = node("console.log(JSON.stringify({ ...process.env, cwd: process.cwd() }))");
  const brain = brainWith({});
  const postman = { prompt, harness: "claude", mcp: { mail: { ...mail, env: values } } };
  brain.configure({ assistants: { helper: { prompt, command, cwd: "app" }, postman } });

  const { text } = await askHelper(brain, "", { env });

  const app = brain.path("app");
  expect(JSON.parse(text)).toMatchObject({
    cwd: app,
    PWD: app,
    HOME: brain.env.HOME,
    OTHER: "kept",
    OPENAI_API_KEY: "its own",
  });
  expect(text).not.toContain(env.MAIL_KEY);
});

test("instructions join the prompt as they are written", async () => {
  const brain = helperBrain({ instructions: ["style.md", "~/mine.md"] });
  brain.write("style.md", "Write {{input}} for a blank.\n");
  brain.write("../home/mine.md", "\uFEFFBe brief.\r\n");

  expect((await askHelper(brain, "hello")).text).toBe("Write {{input}} for a blank.\n\nBe brief.\n\nhello");
});

test.each([
  [{ cwd: "gone" }, /there is no folder gone; create it, or correct cwd/],
  [{ instructions: ["gone.md"] }, /gone.md: no such file or folder; restore the file, or correct instructions/],
])("a message to an assistant with %j fails, and says why", slow, async (settings, error) => {
  const { json } = await helperBrain(settings).bf(["chat", "--stdin", "--assistant", "helper"], { stdin: "hello" });

  expect(json).toMatchObject({ state: "failed", error: expect.stringMatching(error) });
});

test("cwd: ~ is the home folder, though YAML reads it as null", () => {
  const brain = createBrain(
    "version: 8\nname: test\nassistants:\n  helper: { prompt: p.md, harness: claude, cwd: ~ }\n",
  );

  expect(agentIn(brain).cwd).toBe("~");
});

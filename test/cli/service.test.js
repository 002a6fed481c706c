import { cpSync, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bfScript } from "../support/brain.js";
import { expectRefusal, helperBrain, install, runHelper } from "../support/one-assistant.js";
import { startProcess } from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { makeAwkward } from "../support/service.js";
import { slow } from "../support/tags.js";
import { createTelegramChat, filesHolding } from "../support/telegram.js";
import { until } from "../support/wait.js";
import { post, SECRET, webhookConfig } from "../webhooks/support.js";

const service = (verb, kind) => ["service", verb, "--kind", kind, "--json"];
const xmlText = (xml) => xml.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Puts a stand-in on the PATH, and gives a function that takes the calls it has had since the last look. */
function standIn(brain, program, script = "") {
  install(brain, program, `echo "$*" >>"$HOME/${program}"\n${script}`);
  let seen = 0;
  return () => {
    const calls = readFileSync(join(brain.env.HOME, program), "utf8").trimEnd().split("\n").slice(seen);
    seen += calls.length;
    return calls;
  };
}

test("a systemd service is installed once for a brain, follows it, and is removed", async () => {
  const brain = helperBrain({ command: ["absent-harness"] });
  const calls = standIn(brain, "systemctl");
  install(brain, "loginctl", "echo Linger=no");
  const first = await brain.bf(service("install", "systemd"), { env: { API_KEY: "hush", PATH: `${brain.bin}:.` } });
  const { name, file } = first.json;
  const unit = `${name}.service`;

  expect(file).toBe(join(brain.env.HOME, ".config/systemd/user", unit));
  expect(calls()).toEqual(["--user daemon-reload", `--user enable ${unit}`, `--user restart ${unit}`]);
  expect(first.stderr).toMatch(/^bf: .*absent-harness was not found.*\nbf: .*loginctl enable-linger\n$/);
  const text = readFileSync(file, "utf8");
  expect(text).toContain(`Environment="PATH=${brain.bin}:${dirname(process.execPath)}"\n`);
  expect(text.split("\n")).toEqual(expect.arrayContaining(["KillMode=process", "Restart=on-failure"]));
  expect(text).not.toMatch(/hush|XDG_STATE_HOME/);
  expect((await brain.bf(["service", "print", "--kind", "systemd"])).stdout).toBe(text);

  install(brain, "absent-harness", "");
  install(brain, "loginctl", "echo Linger=yes");
  renameSync(brain.root, `${brain.root}-moved`);
  brain.root += "-moved";
  expect(await brain.json(service("install", "systemd"))).toMatchObject({ file, warnings: [] });
  expect(readFileSync(file, "utf8")).toContain(`"--brain" "${brain.root}"\n`);
  const copy = join(brain.scratch, "copy");
  cpSync(brain.root, copy, { recursive: true });
  expect((await brain.json(service("print", "systemd"), { cwd: copy })).name).not.toBe(name);

  calls();
  brain.configure("not: [valid");
  expect(await brain.json(service("uninstall", "systemd"))).toMatchObject({ removed: true });
  expect(await brain.json(service("uninstall", "systemd"))).toMatchObject({ removed: false });
  expect(calls()).toEqual([`--user disable --now ${unit}`, "--user daemon-reload"]);
  expect(existsSync(file)).toBe(false);
});

test("a service carries --web, and only its installer is told the token", async () => {
  const brain = helperBrain({}, { console: { origin: "https://brain.test" } });
  install(brain, "systemctl", "");
  install(brain, "loginctl", "echo Linger=yes");
  const installed = await brain.json([...service("install", "systemd"), "--web"]);
  expect(installed.console).toMatch(/^http:\/\/127\.0\.0\.1:7420\/\?token=[\w-]{32}$/);
  const token = new URL(installed.console).searchParams.get("token");
  expect(installed.console_outside).toBe(`https://brain.test/?token=${token}`);
  expect(readFileSync(installed.file, "utf8")).toContain(`"${brain.root}" "--web" "7420"\n`);

  const watch = await brain.watch(["--web", "0"], { env: { BF_SUPERVISOR: "service" } });
  const { url } = await watch.event({ event: "console", outside_url: "https://brain.test/" });
  expect((await fetch(`${url}?token=${token}`)).status).toBe(200);
  expect(watch.stdout).not.toContain(token);
});

test("a launchd agent keeps awkward paths as text, and its command starts a watch", slow, async () => {
  const brain = helperBrain();
  makeAwkward(brain);
  const calls = standIn(brain, "launchctl", '[ "$1" != print ]');
  const { name, file } = await brain.json(service("install", "launchd"));
  const domain = `gui/${process.getuid()}`;
  const unloading = [`bootout ${domain}/${name}`, `print ${domain}/${name}`];
  expect(calls()).toEqual([...unloading, `enable ${domain}/${name}`, `bootstrap ${domain} ${file}`]);

  const text = readFileSync(file, "utf8");
  expect(text).toContain("<key>AbandonProcessGroup</key><true/>");
  expect(text).not.toMatch(/&(?!amp;|lt;|gt;)/);
  const [, ...strings] = [...text.matchAll(/<string>([^<]*)<\/string>/g)].map(([, xml]) => xmlText(xml));
  const argv = strings.slice(0, 5);
  const [PATH, XDG_STATE_HOME] = strings.slice(5);
  expect(argv).toEqual([process.execPath, bfScript, "watch", "--brain", brain.root]);
  const watch = startProcess(argv, { cwd: "/", env: { HOME: brain.env.HOME, PATH, XDG_STATE_HOME } });
  await watch.event({ event: "ready" });
  expectRefusal(await brain.bf(["watch"]), /already running/);

  await brain.json(service("uninstall", "launchd"));
  expect(calls()).toEqual(unloading);
  expect(existsSync(file)).toBe(false);
});

test("a missing or refusing service manager, or a path that no unit can hold, is named", async () => {
  const brain = helperBrain();
  expectRefusal(await brain.bf(service("install", "systemd")), /systemctl was not found/);
  install(brain, "systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
  expectRefusal(await brain.bf(service("install", "systemd")), /daemon-reload failed \(Failed to connect to bus\)/);
  expect(await brain.json(service("uninstall", "systemd"))).toMatchObject({ removed: false });
  const env = { PATH: `${brain.bin}:/two\nlines` };
  expectRefusal(await brain.bf(service("print", "systemd"), { env }), /control character/);
});

test("on another host, a service's watch says so and ends without a failure to repeat", async () => {
  const brain = helperBrain({}, { host: "some-other-machine" });
  const { text, warnings } = await brain.json(service("print", "systemd"));
  expect(warnings).toEqual([expect.stringContaining("some-other-machine")]);
  expect(text).toContain('Environment="BF_SUPERVISOR=service"');
  expectRefusal(await brain.bf(["watch"], { env: { BF_SUPERVISOR: "service" } }), /some-other-machine/, 0);
  expectRefusal(await brain.bf(["watch"]), /some-other-machine/, 1);
});

/** The variables that each service manager would take from a unit file. */
const variablesIn = {
  systemd: (text) => [...text.matchAll(/^Environment="(\w+)=(.*)"$/gm)].map(([, name, value]) => [name, value]),
  launchd: (text) =>
    [.../EnvironmentVariables.*?<\/dict>/s.exec(text)[0].matchAll(/<key>(\w+)<\/key><string>(.*)<\/string>/g)].map(
      ([, name, value]) => [name, xmlText(value)],
    ),
};

function standInManagers(brain) {
  install(brain, "systemctl", "");
  install(brain, "loginctl", "echo Linger=yes");
  install(brain, "launchctl", '[ "$1" != print ]');
}

test.each(["systemd", "launchd"])("under %s each child gets its share of the installing shell", slow, async (kind) => {
  const noting = (file, output) => ["sh", "-c", `env >${file}; echo '${output}'`];
  const [{ brain, telegram, shown }, proxy] = await Promise.all([
    createTelegramChat({
      assistant: { command: noting("harness.env", "Hello") },
      sensors: { weather: { command: noting("sensor.env", "[]"), refresh: 3600, secrets: ["STATION_KEY"] } },
      ...webhookConfig(),
    }),
    startProxy(),
  ]);
  standInManagers(brain);
  const settings = { CLAUDE_CONFIG_DIR: "/srv/claude", CODEX_HOME: "/srv/codex", no_proxy: "example.org" };
  const shared = { HTTP_PROXY: proxy.url, WEATHER_KEY: "made-up 'weather' \"key\"" };
  const logins = { CLAUDE_CODE_OAUTH_TOKEN: "made-up-login", OPENAI_API_KEY: "made-up-key" };
  const named = { STATION_KEY: "made-up-station" };
  const env = {
    ...settings,
    ...shared,
    ...logins,
    ...named,
    SSL_CERT_FILE: "ca.pem",
    UNRELATED: "made-up-other",
    CI_SECRET: SECRET,
  };
  const { json, stdout, stderr } = await brain.bf([...service("install", kind), "--env", "WEATHER_KEY"], { env });
  const text = readFileSync(json.file, "utf8");
  expect(text + stdout + stderr).not.toContain("made-up");
  expect(json.variables).toEqual(expect.arrayContaining(["BOT_TOKEN", "CODEX_HOME", "CLAUDE_CODE_OAUTH_TOKEN"]));
  expect(filesHolding(brain.scratch, "made-up-login").map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

  const ofTheService = { HOME: brain.env.HOME, ...Object.fromEntries(variablesIn[kind](text)) };
  // The service's PATH also has Node's own folder, where this machine may keep an agent CLI.
  startProcess([process.execPath, bfScript, "watch", "--brain", brain.root], {
    cwd: "/",
    env: { ...ofTheService, PATH: brain.bin },
  });
  telegram.say("hello");
  await shown("Hello");
  await until(() => brain.exists("sensor.env") && brain.read("sensor.env"));
  const seenBy = (child) => brain.read(`${child}.env`).split("\n");
  const lines = (variables) => expect.arrayContaining(Object.entries(variables).map((pair) => pair.join("=")));
  expect(proxy.tunnels).not.toEqual([]);
  expect(seenBy("harness")).toEqual(lines({ ...settings, ...shared, ...logins, SSL_CERT_FILE: brain.path("ca.pem") }));
  expect(seenBy("harness").join()).not.toMatch(/BOT_TOKEN|STATION_KEY|CI_SECRET|UNRELATED/);
  expect(seenBy("sensor")).toEqual(lines({ ...shared, ...named }));
  expect(seenBy("sensor").join()).not.toMatch(/made-up-(login|key)|BOT_TOKEN|CI_SECRET/);
  const { watch } = await brain.json(["status"]);
  expect(await post(watch.webhooks.ci, "built")).toMatchObject({ status: 202 });
});

test("the key of an MCP server that only this shell holds is saved for the service", slow, async () => {
  const mcp = { shop: { command: "cat", env: { KEY: `\${SHOP_KEY}` } } };
  const brain = helperBrain({ command: undefined, harness: "claude", mcp, tools: ["mcp__shop"] });
  standInManagers(brain);
  await brain.json(service("install", "systemd"), { env: { SHOP_KEY: "made-up-shop" } });
  expect(filesHolding(brain.scratch, "made-up-shop")).toEqual([expect.stringMatching(/secrets\.env$/)]);
});

test(
  "installing names a mistake that would fail every answer, such as a folder left behind in a move",
  slow,
  async () => {
    const brain = helperBrain({ command: undefined, harness: "claude", skills: ["~/left-behind"] });
    standInManagers(brain);
    const { warnings } = await brain.json(service("install", "systemd"));
    expect(warnings).toContainEqual(expect.stringContaining("there is no folder ~/left-behind"));
  },
);

test("saved secrets stay with the service, and none is left out or dropped in silence", slow, async () => {
  const brain = helperBrain({ command: ["sh", "-c", "env >harness.env; echo Hello"] });
  standInManagers(brain);
  const env = { ANTHROPIC_API_KEY: "made-up-key" };
  const printed = await brain.json(service("print", "systemd"), { env });
  expect(printed.warnings).toEqual([expect.stringContaining("leaves out ANTHROPIC_API_KEY")]);
  expect(printed.text).not.toMatch(/made-up|SECRETS/);
  expectRefusal(await brain.bf([...service("install", "systemd"), "--env", "ABSENT"]), /is not set/, 2);

  const { file } = await brain.json(service("install", "systemd"), { env });
  const ofTheService = Object.fromEntries(variablesIn.systemd(readFileSync(file, "utf8")));
  await runHelper(brain);
  expect(brain.read("harness.env")).not.toContain("made-up-key");
  const { warnings } = await brain.json(service("install", "systemd"));
  expect(warnings).toEqual([expect.stringContaining("ANTHROPIC_API_KEY is dropped")]);
  expectRefusal(await brain.bf(["watch"], { env: { ...ofTheService, PATH: brain.bin } }), /run bf service install/);

  await brain.json(service("install", "systemd"), { env });
  await brain.json(service("uninstall", "systemd"));
  expect(filesHolding(brain.scratch, "made-up-key")).toEqual([]);
});

test.each([
  ["Documents/notes", "launchd", /in Documents/],
  ["Desktop", "launchd", /in Desktop/],
  ["Library/Mobile Documents/com~apple~CloudDocs", "launchd", /in iCloud Drive/],
  ["Documents-old", "launchd", /^$/],
  ["Documents", "systemd", /^$/],
])("a brain in ~/%s, under %s, is warned %s", slow, async (folder, kind, warning) => {
  const brain = helperBrain();
  const root = join(brain.env.HOME, folder, "brain");
  cpSync(brain.root, root, { recursive: true });
  expect((await brain.json(service("print", kind), { cwd: root })).warnings.join()).toMatch(warning);
});

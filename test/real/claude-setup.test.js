// What `cwd`, `mcp` and `skills` come to on Claude Code, beyond the contract that all drivers share.
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudeDriver as driver } from "./support/claude.js";
import { drivenBrain, said, shown } from "./support/driver-contract.js";
import { shopServer } from "./support/live-brain.js";
import { startRemoteServer } from "./support/remote-server.js";

const { turn } = driver;
const done = turn.reply(said("Done."));
const read = (path) => turn.tool("Read", { file_path: path });
const write = (path) => turn.tool("Write", { file_path: path, content: "Hello." });

test("in a repository it follows the instructions from the root down, and its patterns still start at the brain", async () => {
  const files = {
    "../repo/.git/HEAD": "",
    "../repo/AGENTS.md": "Keep the root tidy.",
    "../repo/app/CLAUDE.md": "Test the app. See @style.md for more.",
    "../repo/app/style.md": "Indent with three spaces.",
    "../repo/app/AGENTS.md": "For other agents.",
    "../repo/app/notes/a.md": "swordfish",
    "../repo/app/a.txt": "herring",
    "notes/a.md": "marlin",
    "deep/a.txt": "halibut",
  };
  const script = [];
  const options = { cwd: "../repo/app", tools: ["Read(notes/**)", "Read(*.txt)", "Write(/inbox/**)"] };
  const { brain, model, ask } = await drivenBrain(driver, { script, options, files });
  const inBoth = (path) => [path, brain.path(path)];
  script.push(...[...inBoth("notes/a.md"), "a.txt", brain.path("deep/a.txt")].map(read));
  script.push(...inBoth("inbox/new.md").map(write), done);

  expect(await ask()).toMatchObject({ state: "done" });

  const last = shown(model.requests.at(-1));
  for (const words of ["root tidy", "three spaces", "Test the app.", "marlin", "halibut"])
    expect(last).toContain(words);
  expect(last).not.toMatch(/For other agents|swordfish|herring/);
  expect([brain.exists("inbox/new.md"), brain.exists("../repo/app/inbox")]).toEqual([true, false]);
});

test("it reads a skill's files, also through a link, and neither other files nor other skills", async () => {
  const skill = (about, more = "") => `---\ndescription: ${about}\n${more}---\n\nKnead it. !\`git init ran\`\n`;
  const files = {
    "../store [old]/bread/SKILL.md": skill("Bakes sourdough.", "allowed-tools: Bash\n"),
    "../store [old]/bread/flour.md": "Use rye.",
    "../store [old]/secret.md": "swordfish",
    "../skills/deploy/SKILL.md": skill("Only by hand.", "disable-model-invocation: true\n"),
    "../home/.claude/skills/soup/SKILL.md": skill("Boils borscht."),
    "note.md": "herring",
  };
  const script = [];
  const { brain, model, ask } = await drivenBrain(driver, { script, options: { skills: ["../skills"] }, files });
  const bread = brain.path("../store [old]/bread");
  fs.symlinkSync(bread, brain.path("../skills/bread"));
  const paths = ["SKILL.md", "flour.md", "../secret.md"].map((file) => join(bread, file));
  script.push(...[...paths, brain.path("note.md")].map(read), done);

  expect(await ask()).toMatchObject({ state: "done" });

  expect(shown(model.requests[0])).toContain(`${paths[0]}): Bakes sourdough.`);
  const last = shown(model.requests.at(-1));
  for (const words of ["Knead it.", "Use rye."]) expect(last).toContain(words);
  expect(last).not.toMatch(/swordfish|herring|borscht|Only by hand/);
  expect(brain.exists("ran")).toBe(false);
});

test("the user's settings allow no further tool of an MCP server, and Read does not reach its secret", async () => {
  const shop = { command: "node", args: [shopServer, "shop.jsonl"], env: { SHOP_KEY: `\${MY_SHOP_KEY}` } };
  const options = { mcp: { shop }, tools: ["mcp__shop__browse", "Read"] };
  const files = { "../home/.claude/settings.json": JSON.stringify({ permissions: { allow: ["mcp__shop"] } }) };
  let config;
  function readConfig() {
    const folder = fs.readdirSync(brain.env.TMPDIR).find((name) => name.startsWith("bf-turn-"));
    const file = join(brain.env.TMPDIR, folder, "mcp.json");
    config = fs.readFileSync(file, "utf8");
    return read(file);
  }
  const script = [turn.mcp("shop", "buy"), turn.mcp("shop", "browse"), readConfig, done];
  const { brain, model, ask } = await drivenBrain(driver, { script, options, files });
  brain.env.MY_SHOP_KEY = "made-up-shop-key";

  expect(await ask()).toMatchObject({ state: "done" });

  expect(brain.lines("shop.jsonl")).toEqual([{ tool: "browse", key: "made-up-shop-key" }]);
  expect(config).toContain("made-up-shop-key");
  expect(shown(model.requests.at(-1))).not.toContain("made-up-shop-key");
});

test("a remote server gets its secret in a header, and a local one expands its own argument", async () => {
  const { url, keys } = await startRemoteServer();
  const secret = `\${MY_KEY}`;
  const shop = { command: "node", args: [shopServer, secret], env: { MY_KEY: secret } };
  const mcp = { remote: { url, headers: { "X-Key": secret } }, shop };
  const script = [turn.mcp("remote", "look-up"), turn.mcp("shop", "browse"), done];
  const options = { mcp, tools: ["mcp__remote__look-up", "mcp__shop"] };
  const { brain, model, ask } = await drivenBrain(driver, { script, options });
  brain.env.MY_KEY = "made-up-shop-key";

  expect(await ask()).toMatchObject({ state: "done" });

  expect(shown(model.requests.at(-1))).toContain("Found it.");
  expect([...keys]).toEqual(["made-up-shop-key"]);
  // The shop names its file by the argument that it was given.
  expect(brain.lines(secret)).toHaveLength(1);
});

test("a message waits for an MCP server that does not start, unless tools has no use for it", async () => {
  const ask = async (options) =>
    (await drivenBrain(driver, { script: [done], options: { mcp: { shop: { command: "false" } }, ...options } })).ask();
  const waiting = { state: "queued", attempts: 0, error: expect.stringContaining("the MCP server shop") };

  expect(await ask({ tools: ["mcp__shop"] })).toMatchObject(waiting);
  expect(await ask({})).toMatchObject({ state: "done" });
});

test("a live turn asks no model until its servers have started, and logs why one did not", async () => {
  const shop = { command: "sh", args: ["-c", "sleep 1; exec node shop.mjs shop.jsonl"] };
  const options = { live: true, mcp: { shop }, tools: ["mcp__shop"] };
  const broken = await drivenBrain(driver, { script: [done], options });

  const error = expect.stringMatching(/the MCP server shop; see logs\//);
  const job = await broken.ask();
  expect(job).toMatchObject({ state: "queued", attempts: 0, error });
  expect(broken.model.requests).toHaveLength(0);
  expect(logOf(broken.brain, job)).toContain('the MCP server shop did not start: "Connection closed"');

  const files = { "shop.mjs": `import ${JSON.stringify(shopServer)};` };
  const slow = await drivenBrain(driver, { script: [turn.mcp("shop", "browse"), done], options, files });
  expect(await slow.ask()).toMatchObject({ state: "done" });
  expect(slow.brain.lines("shop.jsonl")).toHaveLength(1);
});

test("the log leaves out a secret that a server's refusal quotes", async () => {
  const server = createServer(({ headers }, response) =>
    response.writeHead(400).end(`Odd key ${headers.shop.slice(3)}`),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const remote = { url: `http://127.0.0.1:${server.address().port}/mcp`, headers: { Shop: `me.\${MY_KEY}` } };
  const options = { live: true, mcp: { remote }, tools: ["mcp__remote"] };
  const { brain, ask } = await drivenBrain(driver, { script: [done], options });
  brain.env.MY_KEY = "swordfish";

  const log = logOf(brain, await ask());

  expect(log).toContain("Odd key …");
  expect(log).not.toContain("swordfish");
});

function logOf(brain, { error }) {
  return fs.readFileSync(brain.path(/logs\/\S+\.log/.exec(error)[0]), "utf8");
}

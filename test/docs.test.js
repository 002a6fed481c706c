// The manual's examples, held to the real schemas, command line and types.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { marked } from "marked";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { parseAndAdd } from "../src/cli/commands/channel-add/flags.ts";
import { parseAndAdd as parseAndAddSensor } from "../src/cli/commands/sensor-add/flags.ts";
import { defineBrain } from "../src/cli/grammar/brain.ts";
import { defineProgramVerbs } from "../src/cli/grammar/program.ts";
import { defineCommandLine } from "../src/cli/program.ts";
import { inspectConfig } from "../src/config/load.ts";
import { loadSettings } from "../src/preferences/settings.ts";
import { vaultAt } from "../src/preferences/vault.ts";
import { createBrain, repository } from "./support/brain.js";
import { afterTest } from "./support/cleanup.js";
import { startProcess } from "./support/process.js";

const filesIn = (folder) => fs.readdirSync(join(repository, folder)).map((name) => join(folder, name));
const manual = [...filesIn("."), ...filesIn("docs")].filter((file) => file.endsWith(".md"));
const pages = [...manual, ...filesIn("examples").map((folder) => join(folder, "README.md"))];

function tokensOf(page) {
  const tokens = [];
  marked.walkTokens(marked.lexer(fs.readFileSync(join(repository, page), "utf8")), (token) => {
    tokens.push({ ...token, page });
  });
  return tokens;
}

const tokens = pages.flatMap(tokensOf);
const ofType = (...types) => tokens.filter(({ type }) => types.includes(type));
const blocksIn = (...languages) => ofType("code").filter(({ lang }) => languages.includes(lang));
const examplesIn = (language) => blocksIn(language).filter(({ page }) => manual.includes(page));

/** A YAML example is a bf.yaml, unless its first line is one of these. */
const [VAULT_SETTINGS, SLACK_MANIFEST] = ["# Brain/_brain.yaml", "# Slack app manifest"];

/** These show only the lines to add, and test/real/guide.test.js adds them to a brain. */
const GUIDES = ["docs/first-week.md", "docs/upgrading.md"];

test("every example of bf.yaml is valid, given a version and a name", () => {
  const isOtherFile = (text) => text.startsWith(VAULT_SETTINGS) || text.startsWith(SLACK_MANIFEST);
  const examples = examplesIn("yaml").filter(({ page, text }) => !isOtherFile(text) && !GUIDES.includes(page));

  const faults = examples.flatMap(({ page, text }) => {
    const { problems, warnings } = inspectConfig(/^version:/m.test(text) ? text : `${text}\nversion: 8\nname: example`);
    return [...problems, ...warnings].map((fault) => `${page}: ${fault}`);
  });

  expect(faults).toEqual([]);
  expect(examples.length).toBeGreaterThanOrEqual(12);
});

test("every key in an example of _brain.yaml takes effect", () => {
  const examples = examplesIn("yaml").filter(({ text }) => text.startsWith(VAULT_SETTINGS));

  for (const { page, text } of examples) {
    const { root } = createBrain(null, { "Brain/_brain.yaml": text });
    expect(loadSettings(vaultAt(root)), page).toMatchObject(parse(text));
  }
  expect(examples.length).toBeGreaterThanOrEqual(1);
});

/** The arguments of each `bf` in a piece of shell. */
function callsIn(shell) {
  const words = shell.replaceAll("\\\n", " ").match(/'[^']*'|"[^"]*"|#.*|[|;&<>\n]|[^\s|;&<>]+/g) ?? [];
  const rests = words.flatMap((word, index) => (word === "bf" ? [[...words.slice(index + 1), "\n"]] : []));
  const endOf = (rest) => rest.findIndex((word) => /^[|;&<>#\n]/.test(word));
  return rests.map((rest) => rest.slice(0, endOf(rest)).map((word) => word.replace(/^(["'])(.*)\1$/s, "$2")));
}

/** Gives a function that says what the real parser has against some arguments. No command gets its action. */
function idleParser() {
  const action = vi.spyOn(Command.prototype, "action").mockReturnThis();
  const configureOutput = Command.prototype.configureOutput;
  const output = vi.spyOn(Command.prototype, "configureOutput").mockImplementation(function () {
    return configureOutput.call(this, { writeOut() {}, writeErr() {} });
  });
  afterTest(() => [action, output].map((spy) => spy.mockRestore()));

  return async function objectionTo(args) {
    const bf = defineCommandLine();
    expect(action).toHaveBeenCalled();
    const named = (name, parent = bf) => parent.commands.find((command) => command.name() === name);
    if (named("brain").commands.length === 0) defineBrain(named("brain"));
    if (named("program").commands.length === 0) defineProgramVerbs(named("program"));
    try {
      await bf.parseAsync(args, { from: "user" });
      const ofChannelAdd = named("add", named("channel")).args;
      if (ofChannelAdd.length > 0) await parseAndAdd(ofChannelAdd, {});
      const ofSensorAdd = named("add", named("sensor")).args;
      if (ofSensorAdd.length > 0) await parseAndAddSensor(ofSensorAdd, {});
    } catch (error) {
      return error.exitCode === 0 ? undefined : error;
    }
  };
}

async function objectionsTo(calls) {
  const objectionTo = idleParser();
  const found = [];
  for (const { page, args } of calls) {
    const error = await objectionTo(args);
    if (error) found.push({ code: error.code, fault: `${page}: bf ${args.join(" ")}: ${error.message}` });
  }
  return found;
}

test("every bf command in a code block parses", async () => {
  const calls = blocksIn("sh", "").flatMap(({ page, text }) => callsIn(text).map((args) => ({ page, args })));

  expect(await objectionsTo(calls)).toEqual([]);
  expect(calls.length).toBeGreaterThanOrEqual(50);
});

test("every bf command in a sentence or a table names real commands and flags", async () => {
  const asTyped = (text) =>
    text
      .replace(/[[\]…]/g, "")
      .replace("sensor add KIND", "sensor add git")
      .replace("KIND", "telegram");
  const pageOf = new Map(ofType("codespan").map(({ page, text }) => [asTyped(text), page]));
  const calls = [...pageOf].flatMap(([text, page]) => callsIn(text).map((args) => ({ page, args })));

  // A mention may leave out what is required, or have a placeholder for a value.
  const isOnlyAMention = ({ code }) => /^commander\.(help|missing|optionMissing|invalidArgument)/.test(code);

  expect((await objectionsTo(calls)).filter((objection) => !isOnlyAMention(objection))).toEqual([]);
  expect(calls.length).toBeGreaterThanOrEqual(40);
});

test("a wrong command or flag would be noticed, at any depth", async () => {
  const shell = "bf wtach; bf brain dream --fast\nbf program lsit | bf channel add ntfy --allow 1 # bf fine";

  const objections = await objectionsTo(callsIn(shell).map((args) => ({ args })));

  const [command, option] = ["commander.unknownCommand", "commander.unknownOption"];
  expect(objections.map(({ code }) => code)).toEqual([command, option, command, option]);
});

test("every TypeScript example type-checks in a new brain", async () => {
  const examples = examplesIn("ts");
  const brain = createBrain(null);
  await brain.json(["init", "--harness", "cat"]);
  for (const [index, { page, text }] of examples.entries()) brain.write(`programs/${page}-${index}.ts`, text);

  // Leaving out the browser's types saves most of tsc's time, but they are what declares `console`.
  brain.write("programs/console.d.ts", "declare const console: { log(...values: unknown[]): void };");
  const tsc = [process.execPath, join(repository, "node_modules/typescript/bin/tsc"), "-p", "programs", "--listFiles"];
  const { code, stdout } = await startProcess([...tsc, "--lib", "es2023"], { cwd: brain.root, env: brain.env }).exited;

  expect(code, stdout).toBe(0);
  expect(stdout.match(/\.md-\d+\.ts$/gm)).toHaveLength(examples.length);
  expect(examples.length).toBeGreaterThanOrEqual(4);
});

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = ofType("heading").filter((heading) => heading.page === page);
  return headings.map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function resolves({ page, href }) {
  const [path, anchor] = href.split("#");
  const target = path ? join(dirname(page), path) : page;
  return fs.existsSync(join(repository, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test("every relative link and anchor resolves, and the README lists every page", () => {
  const links = ofType("link", "image").filter(({ href }) => !/^[a-z]+:/.test(href));
  const listed = links.filter(({ page }) => page === "README.md").map(({ href }) => href);

  expect(links.filter((link) => !resolves(link)).map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
  expect(manual.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
  expect(links.length).toBeGreaterThanOrEqual(100);
});

test("the README's conversation is made of lines from the guide, which a test carries out", () => {
  const linesIn = (page) =>
    blocksIn("text")
      .filter((block) => block.page === page)
      .flatMap(({ text }) => text.split("\n"));
  const shown = linesIn("README.md");

  expect(linesIn("docs/first-week.md")).toEqual(expect.arrayContaining(shown));
  expect(shown.length).toBeGreaterThanOrEqual(5);
});

test("every path into src/ exists, and holds the name that is said to be in it", () => {
  const read = (file) => fs.readFileSync(join(repository, file), "utf8");
  const paths = ofType("codespan").filter(({ text }) => text.startsWith("src/"));
  const places = manual.flatMap((page) => [...read(page).matchAll(/`([\w.]+)` in `(src\/[^`]+\.ts)`/g)]);
  const holds = (file, name) => name.split(".").every((word) => new RegExp(`\\b${word}\\b`).test(read(file)));

  expect(paths.map(({ text }) => text).filter((path) => !fs.existsSync(join(repository, path)))).toEqual([]);
  expect(places.filter(([, name, file]) => !holds(file, name)).map(([mention]) => mention)).toEqual([]);
  expect(places.length).toBeGreaterThanOrEqual(20);
});

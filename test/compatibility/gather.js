// Today's surface, one function for each list in surface/.

import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createHome } from "../import/homes.js";
import { createRepository } from "../sensors/repository.js";
import { createBrain, repository } from "../support/brain.js";
import { createChat } from "../support/chat.js";
import { startConsole } from "../support/console.js";
import { SAM } from "../support/people.js";
import { jsonLines } from "../support/process.js";
import { FIRST_RELEASE, FIRST_WITH_ABILITIES, openFixture } from "./fixture.js";
import { fieldLines, schemaLines } from "./lines.js";
import { questionLines } from "./questions.js";
import { webhookLines } from "./webhooks.js";

// An import would first scan all of this large file for its exports.
const ts = createRequire(import.meta.url)("typescript");

export async function api() {
  const values = Object.entries(await import(join(repository, "dist/index.mjs")));
  const text = fs.readFileSync(join(repository, "dist/index.d.mts"), "utf8");
  const { statements } = ts.createSourceFile("index.d.mts", text, ts.ScriptTarget.Latest);
  const exported = statements.filter((node) =>
    node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword),
  );
  return [
    ...values.map(([name, value]) => `value ${name} (${typeof value})`),
    ...exported.flatMap((node) => typeLines("type ", node)),
  ];
}

function typeLines(outer, node) {
  if (ts.isLiteralTypeNode(node) && node.literal.text) return [`${outer} = "${node.literal.text}"`];
  if (ts.isTypeParameterDeclaration(node)) return [];
  const path = pathOf(outer, node);
  const lines = path === outer ? [] : [`${path}${node.questionToken ? " (optional)" : ""}`];
  let position = 0;
  ts.forEachChild(node, (child) => {
    // A caller knows an argument by its position, not its name.
    lines.push(...typeLines(ts.isParameter(child) ? `${path}(ARG${++position})` : path, child));
  });
  return ts.isParameter(node) ? [`${outer}${node.questionToken ? " (optional)" : ""}`, ...lines] : lines;
}

function pathOf(outer, node) {
  if (!node.name?.text || ts.isParameter(node)) return outer;
  return `${outer}${outer.endsWith(" ") ? "" : "."}${node.name.text}`;
}

export async function commands() {
  const brain = createBrain();
  const options = {
    preload: [join(import.meta.dirname, "grammar.cjs")],
    env: { TEST_GRAMMAR_FILE: brain.path("grammar") },
  };
  // Verbs and the flags of a kind of channel or sensor are defined only when they are named.
  await brain.bf(["--version", "brain", "program"], options);
  for (const noun of ["channel", "sensor"]) {
    const { stdout } = await brain.bf([noun, "add", "--help"]);
    for (const [kind] of stdout.matchAll(/(?<=^ {2})[a-z]+/gm)) await brain.bf([noun, "add", kind, "--help"], options);
  }
  const lines = brain.read("grammar").trim().split("\n");
  return lines.filter((line) => !/ (--detached|help)\b/.test(line));
}

export async function configuration() {
  const { brain } = openFixture(FIRST_RELEASE);
  const reply = await brain.json(["schema", "--kind", "assistant-reply", "--assistant", "helper"]);
  return [...schemaLines("bf.yaml ", await brain.json(["schema"])), ...schemaLines("reply ", reply)];
}

export async function mcp() {
  const { brain } = openFixture(FIRST_RELEASE);
  const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
  const { result } = await brain.json(["mcp"], { stdin });
  return result.tools.flatMap(({ name, inputSchema }) => schemaLines(name, inputSchema));
}

/** Only the source can name new routes. Loading it is slow, so a mere check asks for the released ones. */
async function routesToTry(released) {
  if (!process.env.EXTEND_SURFACE) return released.map((line) => line.split(" ")).filter((words) => words.length === 2);
  const { consoleApp } = await import("../../src/console/app.ts");
  const { routes: declared } = consoleApp({ access: { token: "" }, readPageFile: () => "" });
  return declared.filter(({ method }) => method !== "ALL").map(({ method, path }) => [method, path]);
}

export async function routes(released) {
  const { brain, listings } = openFixture(FIRST_RELEASE);
  const { call } = await startConsole(brain);
  const examples = {
    "/api/chat": "/api/chat?channel=chat&conversation=home",
    "/api/queue/:id": `/api/queue/${listings[0].shown.jobs[0].id}`,
    "/api/preferences/:id": "/api/preferences/brevity",
    "/api/search": "/api/search?q=parcel",
    "/api/read": "/api/read?ref=parcels:p1",
  };
  const lines = [];
  for (const [method, path] of await routesToTry(released)) {
    const { status, headers, text } = await call(method, examples[path] ?? path);
    if (status !== 404) lines.push(`${method} ${path}`);
    // Only the outer fields: console-replies.js has those below.
    const hasFields = status === 200 && headers["content-type"]?.includes("json");
    if (hasFields) lines.push(...Object.keys(JSON.parse(text)).map((key) => `${method} ${path} .${key}`));
  }
  return lines;
}

// Each list runs in order. A word in capitals stands for a value, and what follows `<` is standard input.
const MOST_USED = [
  "status",
  "queue",
  "queue JOB",
  "agenda",
  "read parcels:p1",
  "search parcel",
  "program list",
  "brain brief",
  "brain query --topic units",
  "backup",
];
const THE_REST = [
  "validate",
  "doctor",
  "queue UNCERTAIN",
  "queue DELIVERY",
  "chat --list",
  "chat --list home",
  "read",
  "read today",
  "read notes/shed.md",
  "export",
  "program trace JOB",
  "program logs tally",
  "program stop tally",
  "service print --kind systemd --json",
  "channel read chat --since 2027-03-01",
  "channel send chat --stdin < Hello.",
  "collect parcels",
  "update",
  "run tidy",
  "run helper --stdin < Hello.",
  "chat --stdin --assistant helper < Hello.",
  "restore BACKUP",
  "adopt --none",
  "sensor add git --path REPOSITORY",
  "init NEW --harness claude",
  "brain init",
  "brain why brevity",
  "brain query --since 2027-03-01",
  "brain doctor",
  "brain export",
  "brain upgrade",
  "brain rollback --list",
  "brain pin brevity",
  "brain feedback --topic units --signal positive --principle Metric.",
  "brain apply-evidence brevity --artifact shed --result applied",
  "brain dream",
  "brain reject brevity --yes",
  "brain rollback dream-2027-03-01-120000 --yes --force-rollback",
  "import hermes HERMES --assistant helper --dry-run",
  "import hermes HERMES --assistant helper",
  // Only a second import lists what came earlier.
  "import hermes HERMES --assistant helper",
];
const WITH_ABILITIES = [
  "status",
  "queue",
  "queue TASK",
  "queue WITH_FILE",
  "queue CHOICE --answer 2",
  "agenda",
  "agenda --drop brief",
];

/** It gives every list of an import's report an item. */
const HERMES_FILES = {
  "SOUL.md": "Be brief.",
  "config.yaml": "model: any\nagent: { personalities: { unused: Sing. } }",
  ".env": "TELEGRAM_BOT_TOKEN=1:made-up\nTELEGRAM_ALLOWED_USERS=42",
};

export const output = () => printedBy(MOST_USED);
export const moreOutput = async () => [
  ...(await printedBy(THE_REST)),
  ...(await eventLines()),
  ...(await questionLines()),
  ...(await webhookLines()),
  ...(await abilityLines()),
  ...(await pairingLines()),
];

async function pairingLines() {
  const { brain, provider } = createChat({ owners: ["chat:owner"] });
  const pairing = brain.start(["channel", "pair", "sam"]);
  const [code] = await pairing.complaint(/\b\d{8}\b/);
  provider.say(code, SAM);
  return fieldLines("bf channel pair: $", (await pairing.exited).json);
}

/** The fields that show only in a brain that has used its abilities. */
async function abilityLines() {
  const { brain, ids, listings } = openFixture(`${FIRST_WITH_ABILITIES}-abilities`);
  const unsent = listings[0].shown.deliveries.find(({ state }) => state === "pending");
  const values = { TASK: ids.task.job, CHOICE: ids.task.question, WITH_FILE: unsent.job };
  const lines = [];
  for (const command of WITH_ABILITIES) {
    const { json, stderr } = await brain.bf(command.split(" ").map((word) => values[word] ?? word));
    if (!json) throw new Error(`bf ${command} printed no JSON: ${stderr}`);
    lines.push(...fieldLines(`bf ${command}, with abilities: $`, json));
  }
  return lines;
}

async function printedBy(entries) {
  const { brain, backup, listings } = openFixture(FIRST_RELEASE);
  // Past the wait of the unsent answer, which `update` would otherwise find over only on a slow machine.
  brain.advance(10);
  const { jobs, deliveries } = listings[0].shown;
  const values = {
    JOB: jobs.find(({ state }) => state === "done").id,
    UNCERTAIN: jobs.find(({ state }) => state === "uncertain").id,
    DELIVERY: deliveries.find(({ state }) => state === "delivered").id,
    BACKUP: backup,
    NEW: join(brain.scratch, "new"),
    HERMES: createHome(".hermes", HERMES_FILES),
    REPOSITORY: entries === THE_REST && createRepository(brain).folder,
  };
  const lines = [];
  for (const entry of entries) {
    const [command, stdin] = entry.split(" < ");
    const args = command.split(" ").map((word) => values[word] ?? word);
    const { stdout, stderr, json } = await brain.bf(args, { stdin });
    if (!stdout) throw new Error(`bf ${command} printed nothing: ${stderr}`);
    for (const value of json ? [json] : jsonLines(stdout)) lines.push(...fieldLines(`bf ${command}: $`, value));
  }
  return lines;
}

async function eventLines() {
  const { brain } = openFixture(FIRST_RELEASE);
  brain.advance(2 * 3600);
  const watch = await brain.watch();
  const wanted = [{ event: "ready" }, ...["admitted", "started", "job"].map((event) => ({ event, kind: "wake" }))];
  const events = await Promise.all([...wanted, { event: "delivery" }].map((fields) => watch.event(fields)));
  await watch.stop();
  // Which delivery comes first varies, and with it which fields are null.
  return events.flatMap((event) => Object.keys(event).map((key) => `bf watch: ${event.event} $.${key}`));
}

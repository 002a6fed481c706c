import fs from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect } from "vitest";
import { afterTest } from "../support/cleanup.js";
import { PNG } from "../support/pictures.js";
import { FIRST_RELEASE, openFixture } from "./fixture.js";
import { fieldLines } from "./lines.js";

const PICTURE = "attachments/0123456789abcdef-dot.png";
const LETTER = "attachments/0123456789abcdef-letter.txt";
const VIEWS = ["morning", "today", "daily", "weekly", "monthly", "digest", "operator"];
const metric = { topic: "units", principle: "Use metric units." };

// They run in order, so the later ones have a retired rule and a fault to show.
const CALLS = [
  ["search", { query: "parcel" }],
  ["search", { query: "parcel", limit: 1 }],
  ["read", {}],
  ...[
    "today",
    "memories",
    "memories/helper",
    "parcels:p1",
    "notes",
    "notes/shed.md",
    LETTER,
    PICTURE,
    "missing.md",
  ].map((ref) => ["read", { ref }]),
  ["brain_query", { preference: "brevity" }],
  ["brain_query", { topic: "units" }],
  ["brain_query", { since: "2027-03-01" }],
  ...VIEWS.map((view) => ["brain_brief", { view }]),
  ["brain_feedback", { ...metric, signal: "positive", idempotency_key: "once" }],
  ["brain_feedback", { ...metric, sign: "positive", raw: "In metres." }],
  ["brain_feedback", { topic: "tone", signal: "positive", principle: "Be plain.", force_confirmed: true }],
  ["brain_apply_evidence", { pref_id: "pref-brevity", artifact: "[[notes/shed]]", result: "outdated" }],
  ["brain_dream", { dry_run: true }],
  ["brain_dream", {}],
  ["brain_query", { pref_id: "brevity" }],
  ["brain_doctor", { repair: true }],
];

/** The fields of each tool's result. */
export async function mcpResults() {
  const { brain } = openFixture(FIRST_RELEASE);
  brain.write(PICTURE, PNG);
  brain.write(LETTER, "Dear owner");
  brain.write("memories/parcels/damaged.json", "{");
  const client = await connect(brain);
  const lines = [];
  for (const [name, input] of CALLS) {
    if (name === "brain_doctor") damage(brain);
    const result = await client.callTool({ name, arguments: input });
    const call = `${name}(${Object.entries(input).map(([key, value]) => (key in metric ? key : `${key}=${value}`))})`;
    lines.push(...fieldLines(`${call} $`, result), `${call} $.content[0].type = "${result.content[0].type}"`);
    // Many clients read only the text.
    if (result.structuredContent) expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
  }
  return lines;
}

function damage(brain) {
  brain.write("Brain/preferences/pref-damaged.md", "No front matter.");
  fs.rmSync(brain.path("Brain/_BRAIN.md"));
}

async function connect(brain) {
  const [command, ...args] = brain.command(["mcp"]);
  const client = new Client({ name: "surface", version: "1" });
  afterTest(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, cwd: brain.root, env: brain.env }));
  return client;
}

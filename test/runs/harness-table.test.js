// The manual's table of drivers, and what each of the ACP drivers refuses.
import fs from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { changesNothing } from "../../src/config/agent.ts";
import { inspectConfig } from "../../src/config/load.ts";
import { driverOf, whyNoToolHooks } from "../../src/harnesses/drivers.ts";
import { agentFindings } from "../../src/runtime/reports/validate-agent.ts";
import { npmComponents } from "../real/components.mjs";
import { repository } from "../support/brain.js";
import { slow } from "../support/tags.js";

const page = marked.lexer(fs.readFileSync(join(repository, "docs/harnesses.md"), "utf8"));
const table = page.find(({ header }) => header?.[1].text === "`claude`");
const harnesses = table.header.slice(1).map(({ text }) => text.replaceAll("`", ""));

/** What `bf validate` refuses of an assistant with these settings. */
function problemsOf(harness, settings) {
  const assistant = { prompt: "a.md", harness, ...(harness === "acp" && { command: ["agent"] }), ...settings };
  const { config, problems } = inspectConfig(JSON.stringify({ version: 8, name: "a", assistants: { a: assistant } }));
  const found = config
    ? agentFindings(repository, config, { name: "a", ...config.assistants.get("a") }, []).problems
    : [];
  return [...problems, ...found].map((problem) => problem.message ?? problem);
}

const takes = (settings) => (harness) => problemsOf(harness, settings).length === 0;
const can = (what) => (harness) => Boolean(driverOf({ harness }).can[what]);

const ROWS = {
  "`live`, `mcp`, `skills`, abilities, sub-agents": (harness) =>
    driverOf({ harness }).openSession !== undefined &&
    takes({ live: true, mcp: { shop: { command: "sh" } }, skills: [], abilities: ["questions"] })(harness),
  "A follow-up steers the running turn": can("steer"),
  "The CLI is given the reply's schema": can("takeSchema"),
  "Tool hooks": (harness) => whyNoToolHooks({ name: "a", harness }) === undefined,
  "`Bash(git log *)`, `Edit(notes/**)`": takes({ tools: ["Bash(git log *)", "Edit(notes/**)"] }),
  "`Read(notes/**)`": takes({ tools: ["Read(notes/**)"] }),
  "`ask: [Bash, Edit, Write]`": takes({ ask: ["Bash", "Edit", "Write"] }),
  "`ask: [Read]`": takes({ ask: ["Read"] }),
  "`ask: [WebFetch, WebSearch]`": takes({ ask: ["WebFetch", "WebSearch"] }),
  "`ask: [HostBash]`": takes({ ask: ["HostBash"] }),
  Images: can("takeFiles"),
  "Cost, for a budget in dollars": can("reportCost"),
  "Waits out an outage": can("reportCalls"),
  "Without tools, a broken run repeats without asking you": (harness) => changesNothing({ harness }),
};

test("the manual says of each driver what it declares, and what validate takes", slow, () => {
  const [[, ...versions], ...rows] = table.rows.map((row) => row.map(({ text }) => text));

  const said = rows.map(([name, ...cells]) => [name, ...cells.map((cell) => cell.split(",")[0])]);
  const found = Object.entries(ROWS).map(([name, holds]) => [
    name,
    ...harnesses.map((one) => (holds(one) ? "yes" : "no")),
  ]);

  expect(said).toEqual(found);
  expect(versions.map((cell) => cell.split(",")[0])).toEqual(
    harnesses.map((harness) => npmComponents[harness]?.version ?? "a stand-in"),
  );
});

test.each([
  ["gemini", { args: ["--yolo"] }, "--yolo could get around tools and ask"],
  ["opencode", { args: ["--pure", "--hostname=0.0.0.0"] }, "--hostname could get around"],
  ["gemini", { tools: ["Grep"] }, "Gemini CLI has no tool Grep"],
  ["opencode", { ask: ["WebSearch(leeks)"] }, "cannot enforce the pattern in WebSearch(leeks)"],
  ["opencode", { tools: ["mcp__theirs"] }, "add the server theirs under mcp"],
  ["gemini", { command: ["gemini"] }, "cannot be used together with harness"],
  ["acp", { command: undefined }, "is required with harness: acp"],
  ["acp", { args: ["--fast"] }, "put them in the command"],
  ["acp", { reply: { path: "" } }, "cannot be used together with harness"],
  ["acp", { ask: ["Bash"] }, "may use Bash without asking"],
])("%s refuses %j", (harness, settings, words) => {
  expect(problemsOf(harness, settings)).toEqual([expect.stringContaining(words)]);
});

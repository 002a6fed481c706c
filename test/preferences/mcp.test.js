import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { daysAgo, settings, vaultIn } from "./fixtures.js";

/** The official client, on a vault with no bf.yaml. */
async function connect() {
  const brain = createBrain(null, { "Daily/monday.md": "Planted the quince." });
  brain.setClock(daysAgo(0));
  const vault = vaultIn(brain.root, settings("primary_agent: keeper\nnotes:\n  read_paths: [Daily]"));
  const [command, ...args] = brain.command(["mcp", "--vault", brain.root]);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: brain.env }));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    return isError ? { refused: content[0].text } : structuredContent;
  }
  return { vault, client, call };
}

test("a coding agent teaches, confirms and looks up a rule", async () => {
  const { call } = await connect();
  const feedback = (more) => call("brain_feedback", { topic: "tabs", principle: "Indent with tabs", ...more });
  const first = { signal: "positive", raw: "tabs, please", event_time: "2026-03-18", idempotency_key: "turn-1" };
  expect(await feedback(first)).toMatchObject({ signal_id: "sig-2026-03-18-tabs", agent: "agent", duplicate: false });
  await feedback({ sign: "positive", agent: "coder", scope: "go", source: ["[[review]]"] });
  expect((await call("brain_brief")).open_questions).toMatchObject([{ topic: "tabs", signals: 2 }]);
  await feedback({ signal: "positive" });

  expect(await call("brain_dream", { dry_run: true, agent: "coder" })).toMatchObject({
    log_path: null,
    warnings: [expect.stringContaining("keeper is this vault's primary agent")],
  });
  expect(await call("brain_dream")).toMatchObject({ new_unconfirmed: ["pref-tabs"] });
  expect(await feedback(first)).toMatchObject({ signal_path: expect.stringContaining("processed"), duplicate: true });

  await call("brain_apply_evidence", { pref_id: "pref-tabs", artifact: "[[main.go]]", result: "applied" });
  await call("brain_apply_evidence", { preference: "[[pref-tabs]]", artifact: "x", result: "violated", note: "Oops" });
  expect(await call("brain_dream", { now: "2026-03-21" })).toMatchObject({ confirmed: ["pref-tabs"] });
  expect(await call("brain_query", { preference: "tabs" })).toMatchObject({
    preference: { applied_count: 1, violated_count: 1 },
    signals: [{ raw: "tabs, please" }, { agent: "coder", scope: "go" }, {}],
    evidence: [{ artifact: "[[main.go]]" }, { note: "Oops" }],
  });
  expect((await call("brain_query", { since: "2026-03-21" })).events).toMatchObject([{ event_type: "dream" }]);
  expect((await call("brain_brief", { view: "weekly" })).text).toContain("Indent with tabs (pref-tabs, confirmed)");
  expect(await feedback({ topic: "wrap", sign: "positive", force_confirmed: true })).toMatchObject({
    preference_id: "pref-wrap",
  });
  expect(await call("brain_doctor", { strict: true })).toMatchObject({ ok: true });
  expect((await call("brain_doctor", { repair: true, apply: true })).repairs).toContain("create Brain/_BRAIN.md");
});

test("the eight tools fit in 8 KiB, find the owner's notes, and refuse bad input with the reason", async () => {
  const { vault, client, call } = await connect();
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual([
    ...["apply_evidence", "brief", "doctor", "dream", "feedback", "query"].map((verb) => `brain_${verb}`),
    "read",
    "search",
  ]);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(8192);
  expect((await call("search", { query: "quince" })).items).toMatchObject([{ ref: "Daily/monday.md" }]);

  const before = vault.tree();
  const good = { topic: "tabs", signal: "positive", principle: "Indent with tabs" };
  const mistakes = [
    ["brain_feedback", { ...good, signal: undefined }, "signal is missing"],
    ["brain_feedback", { ...good, sign: "negative" }, "signal twice"],
    ["brain_feedback", { ...good, topic: "a/b" }, "names a file"],
    ["brain_feedback", { ...good, topic: "NUL" }, "Windows device"],
    ["brain_feedback", { ...good, topic: "é".repeat(81) }, "160 bytes"],
    ["brain_feedback", { ...good, principle: " " }, "is empty"],
    ["brain_feedback", { ...good, agent: "me\n- result: applied" }, "one line"],
    ["brain_feedback", { ...good, raw: "x".repeat(4097) }, "4096"],
    ["brain_apply_evidence", { pref_id: "../../_BRAIN", artifact: "x", result: "applied" }, "there is no rule"],
    ["brain_dream", { now: "soon" }, "ISO 8601"],
    ["brain_query", { topic: "tabs", since: "1d" }, "exactly one"],
    ["brain_brief", { since: "2026-03-02", until: "2026-03-01" }, "earlier than until"],
    ["brain_brief", { view: "yearly" }, "view"],
  ];
  for (const [name, input, reason] of mistakes) expect((await call(name, input)).refused).toContain(reason);
  expect(vault.tree()).toEqual(before);
});

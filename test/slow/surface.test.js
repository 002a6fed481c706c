import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { consoleReplies } from "../compatibility/console-replies.js";
import { FIRST_RELEASE } from "../compatibility/fixture.js";
import { moreOutput } from "../compatibility/gather.js";
import { mcpResults } from "../compatibility/mcp-results.js";
import { expectKept } from "../compatibility/released.js";
import { runTools } from "../compatibility/run-tools.js";
import { typeBreaks } from "../compatibility/types.js";
import { repository } from "../support/brain.js";

const gatherers = Object.entries({
  "more-output": moreOutput,
  "mcp-results": mcpResults,
  "run-tools": runTools,
  console: consoleReplies,
});

test.each(gatherers)("nothing in surface/%s.txt is lost", (name, gather) => expectKept(name, gather));

const read = (...path) => fs.readFileSync(join(repository, ...path), "utf8");
const TYPES = "test/compatibility/surface/types";

test("a program that fitted the types of a release fits today's", () => {
  const today = read("dist/index.d.mts");
  for (const file of fs.readdirSync(join(repository, TYPES)))
    expect(typeBreaks(read(TYPES, file), [today]), file).toEqual([[]]);

  const file = join(repository, TYPES, `${JSON.parse(read("package.json")).version}.d.mts`);
  if (process.env.EXTEND_SURFACE && !fs.existsSync(file)) fs.writeFileSync(file, today);
});

// What is wrong, and where; or no name, for an addition.
const EDITS = [
  ["a removed function", "program", "export declare function program(", "declare function other("],
  ["a removed type", "Route", "export type Route", "export type Way"],
  ["a removed member", "Run", "cancel(): Promise<void>;", ""],
  ["a removed member of a class", "RunError", "readonly runId: string;", ""],
  ["a removed option", "AgentOptions", "maxTurns?: number;", ""],
  ["a removed inner option", "AgentOptions", "; usd_per_day?: number", ""],
  ["a removed optional parameter", "Turn", "retry(seconds?: number)", "retry()"],
  ["a removed hook", "Hooks", "model: { choose(", "model: { pick("],
  ["a removed member of a hook's answer", "Hooks", "{ system?: string; prompt", "{ prompt"],
  ["a narrowed parameter", "send", "send(channel: string", 'send(channel: "chat"'],
  ["a narrowed parameter of a method", "Turn", "switch(model: string)", 'switch(model: "haiku")'],
  ["a narrowed parameter of a call", "Agent", "(text: string, options?", '(text: "Hi", options?'],
  ["a narrowed option", "CallOptions", "chatId?: string | number", "chatId?: string"],
  ["a narrowed answer of a hook", "Hooks", 'Decision<"done" | "askAgain">', 'Decision<"done">'],
  ["a widened result", "send", "Promise<Delivery>", "Promise<Delivery | undefined>"],
  ["a widened result of a method", "Run", "output(): Output;", "output(): Output | null;"],
  ["a widened state", "RunState", 'RunState = "queued"', 'RunState = "paused" | "queued"'],
  ["a widened argument of a hook", "Hooks", "reply: string)", "reply: string | null)"],
  ["another default type", "Run", "Run<Output = string>", "Run<Output = unknown>"],
  ["a new required option", "SendOptions", "replyTo?:", "urgent: boolean; replyTo?:"],
  ["a new required parameter", "program", "program(name: string", "program(name: string, how: string"],
  ["a new required member of what a hook may make", "HistoryMessage", "sender: string;", "sender: string; id: string;"],
  ["a new function", undefined, "export interface Message", "export declare function more(): void; $&"],
  ["a new option", undefined, "maxTurns?: number;", "$& effort?: string;"],
  ["a new harness", undefined, '"codex" | "pi"', '$& | "other"'],
  ["a new optional parameter", undefined, "program(name: string", "$&, how?: string"],
  ["a new member of an agent", undefined, "readonly name: string;", "$& readonly model: string;"],
  ["a new method", undefined, "cancel(): Promise<void>;", "$& cost(): number;"],
  ["a new hook", undefined, "model: { choose(", "model: { after(t: Turn): void; choose("],
  ["a new argument of a hook", undefined, "reply: string)", "reply: string, cost: number)"],
];

test("each kind of break in the types is named, and additions pass", () => {
  const released = read(TYPES, `${FIRST_RELEASE}.d.mts`);
  const edited = EDITS.map(([, , from, to]) => released.replace(from, to));
  expect(edited).not.toContain(released);

  const found = typeBreaks(released, edited);

  for (const [index, [what, name]] of EDITS.entries()) {
    const names = new Set(found[index].map((complaint) => complaint.split(":")[0]));
    expect.soft([...names], `${what}\n${found[index].join("\n")}`).toEqual(name ? [name] : []);
  }
});

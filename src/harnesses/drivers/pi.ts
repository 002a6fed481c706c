import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { shellQuote } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { bfScript, nodePath, packageRoot } from "../../system/installation.ts";
import type { DrivenTurn, Driver, Progress } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import { jsonValuesIn } from "../output.ts";
import { expandHome, realPath } from "../path-rules.ts";
import { judgeWithPaths, OWN_PREFIX, requireHooksKept, toolNames } from "../permissions.ts";
import { piHasSubscription } from "./billing.ts";

// pi obeys the .pi/settings.json of its working folder, which can install packages and run commands, and no option
// stops that. So it runs in the turn's scratch folder, and each of its tool calls is pointed back at the brain.

const TOOLS = ["Read", "Edit", "Write", "Bash"];
const REPLY_TOOL = "StructuredOutput";

/** What is left in setup.json for mcp/pi-extension.ts. */
export interface Setup {
  bf: [program: string, script: string];
  root: string;
  system: string;
  builtIns: string[];
  ownPrefix: string;
  replyTool: string;
  schema: object;
  reminder: string;
  hasHooks: boolean;
}

const reportSchema = z.object({
  reply: z.unknown().optional(),
  error: z.string().optional(),
  hasCalledTool: z.boolean(),
  /** The turn goes on. */
  isInterim: z.boolean().optional(),
  usage: z.object({ usd: z.number(), input_tokens: z.number(), output_tokens: z.number() }),
});

const argsSchema = z.record(z.string(), z.unknown());

/** Before a call, as pi has it; after it, as it was allowed. */
const hookSchema = z.union([
  z.object({ toolName: z.string(), input: argsSchema }),
  z.object({ call: z.object({ name: z.string(), args: argsSchema }), output: z.string() }),
]);

export const pi: Driver = {
  can: { gateCalls: true, takeSchema: true, reportCost: true, reportCalls: true, reportStart: true },
  signIn: "run `pi` and type /login",
  isBilled: () => !piHasSubscription(),

  checkTools(tools) {
    const lacking = toolNames(tools).find((name) => !TOOLS.includes(name));
    if (lacking)
      throw new Failure(`pi has no tool ${lacking}; it takes ${TOOLS.join(", ")}, each with or without a pattern`);
  },

  run(turn, launch) {
    // A later extension could edit a call that has been checked.
    requireHooksKept(turn, ["--extension", "-e"]);
    const { agent, model = agent.model } = turn;
    const scratch = turn.scratch();
    const setup = setupOf(turn);
    fs.mkdirSync(join(scratch, ".pi"));
    fs.writeFileSync(join(scratch, ".pi/settings.json"), JSON.stringify({ retry: { provider: { maxRetries: 0 } } }));
    fs.writeFileSync(join(scratch, "setup.json"), JSON.stringify(setup));
    const argv = [
      "pi",
      // The first joins the prompt. The second is a message of its own, which the extension drops after a reply.
      `\n\nGive your reply by calling ${REPLY_TOOL}.`,
      setup.reminder,
      "--print",
      "--no-session",
      ...["--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files"],
      // The extension turns them on, so none runs unchecked if it fails to load.
      "--no-builtin-tools",
      ...["--extension", join(packageRoot, "dist/pi-extension.mjs")],
      ...(model ? ["--model", model] : []),
      ...(agent.args ?? []),
    ];
    return launch({ argv, stdin: turn.prompt, cwd: scratch, observe });
  },

  read(stdout) {
    const reports = jsonValuesIn(stdout).flatMap((value) => reportSchema.safeParse(value).data ?? []);
    const { reply, error, usage } = reports.at(-1) ?? {};
    return error === undefined ? { usage, reply } : { usage, error: { words: error } };
  },

  async answerHook(payload, turn) {
    const event = hookSchema.parse(payload);
    if ("output" in event) return { note: await turn.toolHooks?.after({ ...event.call, output: event.output }) };
    const asked = sharedForm(event.toolName, event.input);
    const { denial, args = asked.args } = await judgeWithPaths(turn, asked);
    const call = { ...asked, args };
    return denial === undefined ? { call, ...aimedAtBrain(turn, call) } : { denial };
  },
};

// The extension reports, and not pi's JSON mode, which repeats the whole message for every token.
function observe(event: Record<string, unknown>, progress: Progress): object | undefined {
  const { data } = reportSchema.safeParse(event);
  if (!data) return event;
  progress.hasBegun = true;
  progress.error = data.error === undefined ? undefined : { words: data.error };
  if (data.usage.output_tokens > 0 || data.reply !== undefined) progress.hasSpoken = true;
  if (data.hasCalledTool) progress.hasCalledTool = true;
  return data.isInterim ? undefined : event;
}

function setupOf({ agent, brain, system = "", schema, toolHooks }: DrivenTurn): Setup {
  return {
    bf: [nodePath(), bfScript],
    root: brain.root,
    system,
    builtIns: toolNames(agent.tools).map((name) => name.toLowerCase()),
    ownPrefix: OWN_PREFIX,
    replyTool: REPLY_TOOL,
    schema,
    reminder: `Nobody has seen that. Call ${REPLY_TOOL} with your reply.`,
    hasHooks: toolHooks !== undefined,
  };
}

function sharedForm(toolName: string, input: ToolUse["args"]): ToolUse {
  const name = TOOLS.find((tool) => tool.toLowerCase() === toolName);
  if (!name || name === "Bash") return { name: name ?? toolName, args: input };
  const { path, ...rest } = input;
  return { name, args: { file_path: spelledForPi(path), ...rest } };
}

/** The `input` that pi runs the call with, or a denial. */
function aimedAtBrain({ brain }: DrivenTurn, { name, args }: ToolUse) {
  if (name.startsWith(OWN_PREFIX)) return { input: args };
  if (name === "Bash") return { input: { ...args, command: `cd ${shellQuote(brain.root)} || exit\n${args.command}` } };
  const { file_path: given, ...rest } = args;
  const path = resolve(brain.root, expandHome(spelledForPi(given)));
  const isState = `${realPath(path)}/`.startsWith(`${realPath(dirname(brain.stateDir))}/`);
  return isState ? { denial: "Brainframe's state folder is private." } : { input: { ...rest, path } };
}

/** pi reads any kind of space as a plain one. */
function spelledForPi(path: unknown): string {
  return String(path).replace(/\p{Zs}/gu, " ");
}

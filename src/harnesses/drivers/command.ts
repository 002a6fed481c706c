import { basename } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Usage } from "../../queue/bodies.ts";
import { isObject, parseObject } from "../../system/json.ts";
import type { DrivenTurn, Driver, HarnessCommand, HarnessOutput } from "../driver.ts";
import { type TurnClient, wholePrompt } from "../harness.ts";
import { jsonValuesIn } from "../output.ts";
import { requireBubblewrap } from "../sandbox/probe.ts";
import { claude } from "./claude.ts";
import { readClaudeResult } from "./claude-output.ts";

/** For an agent with a `command` of its own, of which little is known unless it is Claude Code. */
export function commandDriver({ command: argv = [], reply }: Pick<Agent, "command" | "reply">): Driver {
  // A script around the CLI may do more than the CLI reports.
  const isClaude = basename(argv[0] ?? "") === "claude";
  const reportCost = /(^|\/)claude .*--output-format[ =]json/.test(argv.join(" "));
  return {
    can: { gateCalls: false, takeSchema: false, reportCost, reportCalls: isClaude, reportStart: false },
    requireSandbox: requireBubblewrap,
    signIn: isClaude ? claude.signIn : "sign in to it again",
    // The settings refuse `tools` beside a command.
    checkTools() {},
    async run(turn, launch) {
      if (!turn.sandbox) return launch(commandOf(argv, turn));
      const { runInSandbox } = await import("./command-sandbox.ts");
      return runInSandbox(turn, turn.sandbox, commandOf(argv, turn), launch);
    },
    read: (stdout, client) => read(stdout, reply?.path, client),
  };
}

function commandOf(argv: string[], turn: DrivenTurn): HarnessCommand {
  const { model = "" } = turn;
  const uses = (placeholder: string) => argv.some((arg) => arg.includes(placeholder));
  const prompt = wholePrompt(turn);
  return {
    argv,
    cwd: turn.folder,
    variables: model ? { BF_MODEL: model } : {},
    placeholders: { prompt, model, schema: uses("{{schema}}") ? JSON.stringify(turn.schema) : "" },
    stdin: uses("{{prompt}}") ? undefined : prompt,
  };
}

function read(stdout: string, path: string | undefined, client: TurnClient): HarnessOutput {
  const outputs = (path === undefined ? [parseObject(stdout)] : jsonValuesIn(stdout)).filter(isObject);
  const failure = outputs.find((output) => output.is_error === true);
  if (failure) return { error: { words: "" }, ...readClaudeResult(failure), usage: costOf(failure) };
  if (path === undefined) return { usage: costOf(outputs[0]), text: stdout.trimEnd() };

  const candidates = outputs.map((output) => replyIn(output, path));
  const [only, another] = candidates.filter((found) => found.reply !== undefined && client.checkReply(found));
  // Of two replies, nothing tells which was meant.
  return only && !another ? only : { usage: candidates.at(-1)?.usage };
}

function replyIn(output: Record<string, unknown>, path: string): HarnessOutput {
  const usage = costOf(output);
  const reply = takeAt(output, path);
  const hasMore = path !== "" && Object.keys(output).length > 0;
  return { usage, reply, output: hasMore ? output : undefined };
}

function costOf(output?: Record<string, unknown>): Usage | undefined {
  return typeof output?.total_cost_usd === "number" ? { usd: output.total_cost_usd } : undefined;
}

/** Takes the value at a JSON Pointer out of `root`. An array keeps a null in its place, so indices stay. */
function takeAt(root: object, pointer: string): unknown {
  const steps = pointer.split("/").slice(1);
  const keys = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const last = keys.pop();
  if (last === undefined) return root;
  const parent = keys.reduce<unknown>(memberOf, root);
  const value = memberOf(parent, last);
  if (Array.isArray(parent) && value !== undefined) parent[Number(last)] = null;
  if (isObject(parent)) delete parent[last];
  return value;
}

function memberOf(container: unknown, key: string): unknown {
  if (Array.isArray(container)) return /^(0|[1-9]\d*)$/.test(key) ? container[Number(key)] : undefined;
  return isObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}

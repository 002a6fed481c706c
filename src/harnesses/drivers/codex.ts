import fs from "node:fs";
import { join, resolve, sep } from "node:path";
import * as z from "zod";
import { Failure } from "../../system/failure.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import { isObject, parseJson } from "../../system/json.ts";
import type { DrivenTurn, Driver, Progress } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import { answerToolHook, bridgedHook } from "../hook-protocol.ts";
import { jsonValuesIn, unfenced } from "../output.ts";
import { permitsPath } from "../path-rules.ts";
import { askHooks, judge, outsideTools, refusePatterns, toolNames, type Verdict } from "../permissions.ts";
import { isStrictSchema } from "../strict-schema.ts";
import { listHooks, trustFor } from "./codex-trust.ts";

const UNWANTED_FEATURES = [
  ...["apps", "plugins", "multi_agent", "goals", "memories", "view_image", "image_generation"],
  ...["browser_use", "computer_use", "sleep_tool"],
  // What is typed into a running command passes no hook.
  "unified_exec_tty",
  // It would leave the environment, keys included, in a file.
  "shell_snapshot",
  // Without a network, a run would wait for its timeout.
  "unbounded_connection_retries",
];

const AROUND_HOOKS = /(?:^|^-c|[=.{,\s])hooks(?:$|[=.\s])|^--(?:cloud|remote)\b/;

/** The default models search with `webrun`. Older ones search at the provider, past any hook. */
const SHARED_NAMES = new Map([
  ["apply_patch", "Edit"],
  ["webrun", "WebSearch"],
]);

/** The items of a turn that are no tool call. */
const TALK = ["agent_message", "reasoning", "error"];

const eventSchema = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
  message: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export const codex: Driver = {
  can: { gateCalls: true, takeSchema: true, reportCost: false, reportCalls: true, reportStart: true },
  signIn: "run `codex login`",
  checkTools: (tools) => refusePatterns(tools, ["Read", "WebFetch", "WebSearch"]),

  async run(turn, launch) {
    const { agent, model = agent.model, toolHooks } = turn;
    requireToolsGuarded(turn);
    const events = toolHooks ? ["PreToolUse", "PostToolUse"] : ["PreToolUse"];
    const hooks = Object.fromEntries(events.map((event) => [`hooks.${event}`, bridgedHook("*")]));
    const settings = asFlags({ ...settingsOf(turn), ...hooks });
    const listing = await listHooks(turn, launch, settings);
    if (!listing.started) return listing;
    const trust = asFlags({ "hooks.state": trustFor(turn, listing, events.length) });
    const reply = askForReply(turn);
    const argv = [
      ...["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"],
      ...[...settings, ...trust, ...reply.flags],
      ...(model ? [`--model=${model}`] : []),
      ...(agent.args ?? []),
      "-",
    ];
    // Codex takes further instructions only as an argument, which any user of the machine could read.
    const stdin = [turn.system, turn.prompt, reply.request].filter(Boolean).join("\n\n");
    return launch({ argv, stdin, observe });
  },

  read(stdout) {
    const events = jsonValuesIn(stdout).flatMap((value) => eventSchema.safeParse(value).data ?? []);
    const items = events.flatMap(({ item }) => item ?? []);
    const { type, usage, error } = events.findLast((event) => event.type.startsWith("turn.")) ?? {};
    if (error) return { error: { words: error.message } };
    if (type !== "turn.completed") return {};
    const json = parseJson(unfenced(items.findLast((item) => item.type === "agent_message")?.text ?? ""));
    return { usage, reply: json.fault === undefined ? json.value : undefined };
  },

  answerHook: (payload, turn) =>
    answerToolHook(payload, {
      translate: ({ name, args }) => ({ name: SHARED_NAMES.get(name) ?? name, args }),
      before: (call) => before(turn, call),
      after: turn.toolHooks?.after,
      onRewrite: { permissionDecision: "allow" },
    }),
};

function observe(event: Record<string, unknown>, progress: Progress): object | undefined {
  const { data } = eventSchema.safeParse(event);
  if (!data) return event;
  noteEvent(data, progress);
  // A tool's event repeats all that it read, and an image as Base64.
  return data.item && !TALK.includes(data.item.type) ? { type: data.type, item: { type: data.item.type } } : event;
}

function noteEvent({ type, item, message }: z.output<typeof eventSchema>, progress: Progress): void {
  if (type.startsWith("turn.")) progress.hasBegun = true;
  if (type === "error" && message) progress.error = { words: message };
  if (!item || item.type === "error") return;
  progress.hasSpoken = true;
  delete progress.error;
  if (!TALK.includes(item.type)) progress.hasCalledTool = true;
}

/** Codex has no list of allowed tools, so the hook is needed even by a program that has none. */
function requireToolsGuarded({ agent, toolHooks }: DrivenTurn): void {
  if (agent.args?.some((arg) => AROUND_HOOKS.test(arg))) {
    throw new Failure("args would get around the hooks that guard Codex's tools; remove that argument");
  }
  if (toolHooks && agent.tools?.includes("WebSearch")) {
    throw new Failure("Codex's web search passes no hooks; remove WebSearch from tools, or remove hooks/tools");
  }
}

function settingsOf({ agent, brain, variables }: DrivenTurn) {
  const tools = toolNames(agent.tools);
  const hasShell = tools.includes("Bash");
  const sandbox = tools.includes("Edit") || tools.includes("Write") ? "workspace-write" : "read-only";
  return {
    // An allowed command has its owner's rights, as under any other harness.
    sandbox_mode: hasShell ? "danger-full-access" : sandbox,
    approval_policy: "never",
    allow_login_shell: false,
    web_search: agent.tools?.includes("WebSearch") ? "live" : "disabled",
    projects: { [brain.root]: { trust_level: "untrusted" } },
    "agents.enabled": false,
    ...Object.fromEntries(UNWANTED_FEATURES.map((feature) => [`features.${feature}`, false])),
    "features.shell_tool": hasShell,
    "features.hooks": true,
    "mcp_servers.bf": {
      command: nodePath(),
      args: [bfScript, "mcp", "--read-only"],
      env_vars: Object.keys(variables),
      enabled: true,
      required: true,
      // Otherwise its default models are told only the name of the server.
      omit_tools_from: ["deferred"],
      default_tools_approval_mode: "approve",
      // A sub-agent may take as long as its caller has.
      tool_timeout_sec: agent.timeout,
    },
  };
}

/** Codex always asks for strict output, so a schema that would be refused there is asked for in words. */
function askForReply({ schema, scratch }: DrivenTurn): { flags: string[]; request?: string } {
  const json = JSON.stringify(schema);
  if (!isStrictSchema(schema)) return { flags: [], request: `Answer only with JSON that fits this schema: ${json}` };
  const file = join(scratch(), "schema.json");
  fs.writeFileSync(file, json);
  return { flags: [`--output-schema=${file}`] };
}

async function before(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const { agent, brain, toolHooks } = turn;
  const verdict = await (call.name === "Edit" ? judgePatch(turn, call) : judge(agent.tools, call, toolHooks));
  if (verdict.denial !== undefined) return verdict;
  if (call.name !== "Edit" && call.name !== "Bash") return verdict;
  const { command } = verdict.args ?? call.args;
  // Codex would drop such a rewrite, and run the call as it was.
  if (typeof command !== "string") return { denial: "A hook left this call without its command." };
  const strays = call.name === "Edit" && !staysWithin(brain.root, command);
  return strays ? { denial: "Only files in the brain may be edited." } : verdict;
}

/** `Edit` allows any change to a file, and `Write` only a whole new text. */
async function judgePatch(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const { tools = [] } = turn.agent;
  const changes = changesIn(String(call.args.command));
  const permitted = await Promise.all(
    changes.map(
      async ({ action, path }) =>
        (await permitsPath(tools, turn, "Edit", path)) ||
        (action === "Add File" && permitsPath(tools, turn, "Write", path)),
    ),
  );
  const isPermitted = tools.includes("Edit") || (changes.length > 0 && permitted.every(Boolean));
  return isPermitted ? askHooks(tools, call, turn.toolHooks) : outsideTools(tools, call);
}

function staysWithin(root: string, patch: string): boolean {
  return changesIn(patch).every(({ path }) => resolve(root, path).startsWith(root + sep));
}

function changesIn(patch: string): { action: string; path: string }[] {
  const headers = [...patch.matchAll(/^\s*\*\*\* (\w+ File|Move to): ([^\n]*)/gm)];
  return headers.map(([, action = "", path = ""]) => ({ action, path: path.trim() }));
}

function asFlags(settings: object): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${asToml(value)}`]);
}

function asToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asToml)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}=${asToml(member)}`)}}`;
}

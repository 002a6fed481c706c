import fs from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { Failure } from "../../system/failure.ts";
import type { DrivenTurn, Driver, Progress } from "../driver.ts";
import { plainCopies } from "../files.ts";
import { jsonValuesIn } from "../output.ts";
import { refusePatterns, toolNames } from "../permissions.ts";
import { requireHarnessSandbox } from "../sandbox/probe.ts";
import { isStrictSchema } from "../strict-schema.ts";
import { answerHook, checkHookedTools, requireToolsGuarded } from "./codex-guard.ts";
import { instructionsOf, replyIn, schemaRequest } from "./codex-prompt.ts";
import { settingsOf } from "./codex-settings.ts";
import { skillFlags } from "./codex-skills.ts";
import { listHooksAndSkills, trustFlags } from "./codex-trust.ts";

const LACKED = ["Read", "WebFetch"];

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
  can: {
    gateCalls: true,
    steer: true,
    takeSchema: true,
    reportCost: false,
    reportCalls: true,
    reportStart: true,
    takeFiles: { shrinksImages: true },
  },
  requireSandbox: requireHarnessSandbox,
  signIn: "run `codex login`",
  lacks: LACKED,

  checkTools(tools, ask) {
    // The searches of some models pass no hook.
    const unhooked = [...LACKED, "WebSearch"];
    const asked = toolNames(ask).find((name) => unhooked.includes(name));
    if (asked) throw new Failure(`Codex cannot ask before ${asked}; remove that entry from ask`);
    refusePatterns(tools, unhooked);
  },
  checkHookedTools,

  async run(turn, launch) {
    const { agent, model = agent.model } = turn;
    if (turn.sandbox) throw new Failure("Codex has its sandbox only in a session; set live: true, or remove sandbox");
    requireToolsGuarded(turn);
    const settings = settingsOf(turn);
    const listing = await listHooksAndSkills(turn, launch, settings);
    if (!listing.started) return listing;
    const argv = [
      ...["codex", "exec", ...plainCopies(turn).map((image) => `--image=${image}`)],
      ...["--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"],
      ...[
        ...settings.flags,
        ...trustFlags(turn, listing.hooks),
        ...skillFlags(turn, listing.skills),
        ...schemaFlags(turn),
      ],
      ...(model ? [`--model=${model}`] : []),
      ...(agent.args ?? []),
      "-",
    ];
    // It takes further instructions only as an argument, which any user of the machine could read.
    const stdin = [instructionsOf(turn), turn.prompt, schemaRequest(turn)].filter(Boolean).join("\n\n");
    return launch({ argv, cwd: settings.cwd, variables: settings.variables, stdin, observe: observeCodex });
  },

  read(stdout) {
    const events = jsonValuesIn(stdout).flatMap((value) => eventSchema.safeParse(value).data ?? []);
    const items = events.flatMap(({ item }) => item ?? []);
    const { type, usage, error } = events.findLast((event) => event.type.startsWith("turn.")) ?? {};
    if (error) return { error: { words: error.message } };
    if (type !== "turn.completed") return {};
    return { usage, reply: replyIn(items.findLast((item) => item.type === "agent_message")?.text ?? "") };
  },

  async openSession(turn, link) {
    const { openSession } = await import("./codex-session.ts");
    return openSession(turn, link);
  },

  answerHook,
};

function schemaFlags({ schema, scratch }: DrivenTurn): string[] {
  if (!isStrictSchema(schema)) return [];
  const file = join(scratch(), "schema.json");
  fs.writeFileSync(file, JSON.stringify(schema));
  return [`--output-schema=${file}`];
}

export function observeCodex(event: Record<string, unknown>, progress: Progress): object | undefined {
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

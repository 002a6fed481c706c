import * as z from "zod";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import { Failure } from "../../system/failure.ts";
import type { Driver, Progress } from "../driver.ts";
import { plainCopies } from "../files.ts";
import { jsonValuesIn } from "../output.ts";
import { toolNames } from "../permissions.ts";
import { requireBubblewrap } from "../sandbox/probe.ts";
import { piHasSubscription } from "./billing.ts";
import { answerHook, TOOLS } from "./pi-calls.ts";
import { piCommand } from "./pi-command.ts";
import { ASK_FOR_REPLY, noteMissingServer, noteProgress, REMINDER } from "./pi-report.ts";

const reportSchema = z.object({
  reply: z.unknown().optional(),
  error: z.string().optional(),
  hasCalledTool: z.boolean(),
  /** The turn goes on. */
  isInterim: z.boolean().optional(),
  usage: z.object({ usd: z.number(), input_tokens: z.number(), output_tokens: z.number() }),
});

export const pi: Driver = {
  can: {
    gateCalls: true,
    steer: true,
    takeSchema: true,
    reportCost: true,
    reportCalls: true,
    reportStart: true,
    takeFiles: {},
  },
  requireSandbox: requireBubblewrap,
  signIn: "run `pi` and type /login",
  lacks: ["WebSearch", "WebFetch"],
  isBilled: () => !piHasSubscription(),

  checkTools(tools) {
    const lacking = toolNames(tools).find((name) => !TOOLS.includes(name) && !mcpServerOf(name));
    if (lacking)
      throw new Failure(`pi has no tool ${lacking}; it takes ${TOOLS.join(", ")}, each with or without a pattern`);
  },

  run(turn, launch) {
    if (turn.sandbox) throw new Failure("pi keeps to a sandbox only in a session");
    // The first joins the prompt. The second is a message of its own, which the extension drops after a reply.
    const messages = [`\n\n${ASK_FOR_REPLY}`, REMINDER];
    const images = plainCopies(turn).map((image) => `@${image}`);
    return launch({
      ...piCommand(turn, [...images, ...messages, "--print", "--no-session"]),
      stdin: turn.prompt,
      observe: observePi,
    });
  },

  read(stdout) {
    const reports = jsonValuesIn(stdout).flatMap((value) => reportSchema.safeParse(value).data ?? []);
    const { reply, error, usage } = reports.at(-1) ?? {};
    return error === undefined ? { usage, reply } : { usage, error: { words: error } };
  },

  openSession: async (turn, link) => (await import("./pi-session.ts")).openSession(turn, link),

  answerHook,
};

// The extension reports, and not pi's JSON mode, which repeats the whole message for every token.
export function observePi(event: Record<string, unknown>, progress: Progress): object | undefined {
  if (event.type === "missing_server" && typeof event.server === "string") noteMissingServer(progress, event.server);
  const { data } = reportSchema.safeParse(event);
  if (!data) return event;
  noteProgress(progress, data);
  return data.isInterim ? undefined : event;
}

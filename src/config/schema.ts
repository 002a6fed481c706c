import * as z from "zod";
import { suggest } from "../system/suggest.ts";
import { KIB, MIB } from "../system/text.ts";
import { consoleSettings } from "./console.ts";
import { cron } from "./cron.ts";
import { engine } from "./engine.ts";
import {
  block,
  brainTimezone,
  command,
  enabled,
  maxBytes,
  name,
  named,
  seconds,
  task,
  timeout,
  timesOfDay,
  timezone,
  weekday,
  word,
} from "./fields.ts";
import { mcpServers } from "./mcp-servers.ts";
import { providers, secret } from "./providers.ts";
import { sandbox } from "./sandbox.ts";
import { sensorKinds } from "./sensor-kinds.ts";
import { webhook, webhookListener } from "./webhooks.ts";

export type { McpServer } from "./mcp-servers.ts";

// Making a schema takes time at every start, so a block that many brains lack is lazy.

const runKind = z.enum(["input", "schedule", "wake", "manual", "call"]);
export type RunKind = z.infer<typeof runKind>;

const lookback = seconds(0).prefault(86_400).describe("How far back the first window reaches.");
const refresh = seconds(0).prefault(0).describe("Seconds between runs; 0 runs it only by hand.");

const secrets = z.array(secret).optional().describe("Variables that its command gets from secrets.env.");

const gate = z.lazy(() =>
  block({
    command: command.optional(),
    secrets,
    records: z.array(name).min(1).optional().describe("Sources whose new and changed records are the events."),
    timeout: timeout(120),
    max_bytes: maxBytes(256 * KIB, 4 * MIB),
  }).describe("Decides whether the harness runs at all."),
);

const timing = {
  every: seconds(1).optional().describe("Seconds between runs."),
  at: timesOfDay.optional().describe("A time of day, HH:MM, or a list of them."),
  cron: cron.optional().describe("Five fields: minute, hour, day of the month, month and weekday."),
  timezone: timezone.optional().describe("An IANA zone; the brain's by default."),
  days: z.array(weekday).min(1).optional().describe("The days on which it runs, mon to sun."),
  lookback,
};

const program = z.lazy(() =>
  block({
    autostart: z.boolean().default(false).describe("Whether bf watch starts it, and again after a failure."),
    schedule: block(timing).optional().describe("When bf watch or bf update starts it."),
  }),
);

const inputChannel = block(
  {
    name,
    mode: z.enum(["stream", "read"]).default("stream"),
    every: seconds(1).prefault(60).describe("Seconds between reads, in read mode."),
  },
  "{ name: CHANNEL }",
);

const input = block({ channel: inputChannel }, "{ channel: { name: CHANNEL } }");

const pointer = z
  .string()
  .regex(/^(\/([^~/]|~[01])*)*$/, 'must be a JSON Pointer such as /structured_output, or "" for the whole output');

const schedule = block({
  ...timing,
  enabled,
  gate: gate.optional(),
  prompt: task.optional().describe("The task of each run, in words."),
  model: word.optional().describe("The model of its runs, in place of the assistant's."),
});

const budget = block({
  runs_per_day: z.int().min(0).optional().describe("Harness starts."),
  usd_per_day: z.number().min(0).optional().describe("Dollars, as the harness reports them."),
})
  .optional()
  .describe("Past it, work waits for local midnight.");

const control = z.boolean().default(false).describe("Whether owners get chat commands and notices.");

/** The settings that decide what a job runs, or where it answers. */
const execution = z.registry();

const path = z.string().min(1);

const transcribe = z
  .union(
    [
      z.literal(false),
      block({
        command: command.refine(
          (argv) => argv.some((arg) => arg.includes("{{file}}")),
          'must contain "{{file}}", the audio file',
        ),
        timeout: timeout(300),
      }),
    ],
    { error: 'must be false, or such as { command: [my-transcriber, "{{file}}"] }' },
  )
  .optional()
  .describe("Prints the text of the audio file {{file}}. With false, the agent gets the file as it is.");

export const ABILITY_NAMES = ["memory", "schedules", "files", "questions", "tasks", "programs"] as const;
export type AbilityName = (typeof ABILITY_NAMES)[number];

const ability = z.enum(ABILITY_NAMES, {
  error: ({ input }) =>
    input === "reminders" || input === "learn"
      ? `is a key of its own; write ${input}: true`
      : `is not an ability; ${suggest(String(input), [...ABILITY_NAMES])}`,
});

/** What an assistant and a program's agent both take. */
export const runSettings = {
  harness: z
    .enum(["claude", "codex", "pi", "gemini", "opencode", "acp"])
    .optional()
    .describe("The agent CLI to drive, in place of command and reply. With acp, command starts the agent.")
    .register(execution),
  model: word.optional().register(execution),
  tools: z
    .array(word)
    .optional()
    .describe('What the harness may do besides reading, such as "Bash(git log *)".')
    .register(execution),
  ask: z
    .array(word)
    .optional()
    .describe("What it may do once an owner has approved the call. Entries are as in tools, or HostBash.")
    .register(execution),
  sandbox: sandbox.optional().register(execution),
  abilities: z.array(ability).optional().describe("What it can have bf do, each with a few tools.").register(execution),
  args: z.array(z.string()).optional().describe("Further arguments for the harness.").register(execution),
  live: z.boolean().optional().describe("Whether a conversation is one session, which a follow-up can steer."),
  runs_on: name.optional().describe("The pool of workers, on other machines, that runs its turns.").register(execution),
  cwd: path.optional().describe("The folder that the harness works in; the brain by default.").register(execution),
  mcp: mcpServers.optional().describe("Your MCP servers, by name.").register(execution),
  skills: z.array(path).optional().describe("Folders of skills, or single skills' folders.").register(execution),
  instructions: z.array(path).optional().describe("Markdown files that join the prompt."),
  command: command.optional().register(execution),
  reply: block({ path: pointer.default("") })
    .optional()
    .describe("Where the harness's JSON output contains {say, wake}. Without it, all output is the answer.")
    .register(execution),
  idempotent: z
    .union([z.boolean(), z.array(runKind)], {
      error: "must be true, false or a list of input, schedule, wake, manual, call",
    })
    .optional()
    .describe("Whether a broken attempt may repeat without asking you: always, never, or for the listed kinds of run."),
  timeout: timeout(900),
  max_bytes: maxBytes(MIB, 4 * MIB),
  learn: z.boolean().default(false).describe("Whether it follows the rules in Brain/, and learns from its owners."),
  budget,
  keep: z.int().min(1).optional().describe("How many run records to keep; all by default."),
  post: name
    .optional()
    .describe("The channel that gets the answers of scheduled, wake and manual runs.")
    .register(execution),
  wake: block({ min: seconds(60).prefault(600), max: seconds(60).prefault(604_800) })
    .optional()
    .describe("Lets a reply ask for one later run, within these bounds."),
  reminders: z.boolean().optional().describe("Whether a reply can set reminders, which are sent without a model."),
  transcribe,
};

const assistant = block({
  prompt: z.string().min(1).describe("A Markdown file in the brain."),
  ...runSettings,
  enabled,
  inputs: z.array(input).default([]).describe("The channels whose messages it answers."),
  schedules: named(schedule),
  control,
});

/** A queued job does not run unasked once one of these has changed. */
export const EXECUTION_SETTINGS = assistant.keyof().options.filter((key) => execution.has(assistant.shape[key]));

const sensor = z.lazy(() =>
  block({
    command: command.optional(),
    ...z.object(sensorKinds).partial().shape,
    secrets,
    enabled,
    mode: z.enum(["window", "snapshot"]).default("window").describe("Whether it prints a span of time, or everything."),
    refresh,
    lookback,
    ahead: seconds(0).optional().describe("How far a calendar is read into the future; 60 days by default."),
    overlap: seconds(0).prefault(300).describe("How far a window reaches back into the last one."),
    timeout: timeout(300),
    max_bytes: maxBytes(64 * MIB, 256 * MIB),
    priority: z.enum(["normal", "low"]).default("normal"),
    visible_to: z.array(name).optional().describe("The people whose runs see its records."),
  }),
);

const routine = z.lazy(() =>
  block({
    command,
    secrets,
    enabled,
    refresh,
    lookback,
    timeout: timeout(300),
    max_bytes: maxBytes(MIB, 256 * MIB),
  }),
);

const adapter = { command, timeout: timeout(300), max_bytes: maxBytes(64 * MIB, 256 * MIB) };

const channel = block({
  send: block({
    ...adapter,
    idempotent: z.boolean().default(false).describe("Whether sending one id twice shows the message once."),
    files: z
      .union([z.boolean(), block({ max_bytes: z.int().min(1) })], { error: "must be true, false or {max_bytes: N}" })
      .optional()
      .describe("Whether it sends the files that go with an answer, and up to what size."),
  }).optional(),
  read: block(adapter).optional(),
  stream: block({ command, timeout: timeout(30), max_bytes: maxBytes(MIB, 64 * MIB) }).optional(),
  ...z.object(providers).partial().shape,
});

const SENDER_ID = 'must be CHANNEL:SENDER, such as "phone:123456"';
const senderId = z.string(SENDER_ID).regex(/^[a-z][a-z0-9-]*:.+$/, SENDER_ID);

const person = z.lazy(() =>
  block({
    ids: z.array(senderId).describe("Where they write from, each as CHANNEL:SENDER."),
    owner: z.boolean().default(false).describe("Whether they approve calls and teach rules."),
  }),
);

const workerCount = (fallback: number) => z.int().min(1).max(64).default(fallback);

export const configSchema = block({
  version: z.literal(8),
  name,
  timezone: brainTimezone.optional().describe("Your time zone, such as Europe/Paris; the machine's by default."),
  host: z.string().min(1).optional().describe("The one machine that runs this brain's unattended work."),
  owners: z.array(senderId).default([]).describe("The senders whose words count as yours, each as CHANNEL:SENDER."),
  people: named(person),
  budget,
  keep_conversations: z
    .boolean()
    .default(false)
    .describe("Whether chats and attachments stay for good. Otherwise old ones are deleted."),
  notes: block({
    read: z.array(path).optional().describe("Folders outside the brain that search and read also cover."),
    write: z.array(path).optional().describe("The folders in which an agent may write notes; notes by default."),
  }).optional(),
  transcribe,
  engine: engine.optional(),
  workers: block({
    reactive: workerCount(1),
    proactive: workerCount(1),
    programs: workerCount(3),
    channels: workerCount(4),
  }).prefault({}),
  sensors: named(sensor),
  routines: named(routine),
  channels: named(channel),
  assistants: named(assistant),
  webhooks: named(webhook),
  webhook_listener: webhookListener.optional(),
  console: consoleSettings.optional(),
  chat: block({
    assistant: name.optional().describe("Answers bf chat and the console, and gets the hooks of programs/chat."),
    inputs: z.array(input).default([]).describe("The channels whose messages programs/chat answers."),
    control,
  }).prefault({}),
  programs: named(program),
});

/** bf.yaml with its defaults filled in and every duration in seconds. */
export type Config = z.output<typeof configSchema>;
export type Assistant = z.output<typeof assistant>;
export type Schedule = z.output<typeof schedule>;
/** When a schedule runs. */
export interface Timing extends Pick<Schedule, keyof typeof timing> {
  // Only one that was set by talking has any of these.
  /** The day of its only run, as in 2027-03-01. */
  date?: string;
  /** With `at`: it runs on the day `first`, and then once in so many days. */
  cycle?: { first: string; days: number };
  /** No run that is due at or before this time is made. */
  skipped?: number;
  /** Nor is any on these days. */
  skippedDays?: string[];
}
export type ProgramSettings = z.output<typeof program>;
export type Budget = NonNullable<z.output<typeof budget>>;
export type Transcribe = NonNullable<z.output<typeof transcribe>>;
export type Gate = z.output<typeof gate>;
export type Sensor = z.output<typeof sensor>;
export type Routine = z.output<typeof routine>;
export type ChannelSettings = z.output<typeof channel>;

/** The schema that editors complete bf.yaml from. */
export function configJsonSchema(): object {
  return z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
}

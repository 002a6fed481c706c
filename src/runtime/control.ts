import { laneOf } from "../config/agent.ts";
import { whileLocked } from "../preferences/changes.ts";
import { outlookOf } from "../preferences/outlook.ts";
import { reject } from "../preferences/rules.ts";
import { ownStretches } from "../preferences/trust.ts";
import { requireVault, vaultAt } from "../preferences/vault.ts";
import { startAfresh } from "../queue/chats.ts";
import { selectDeliveries } from "../queue/deliveries.ts";
import { type Job, selectJobs } from "../queue/jobs.ts";
import { type Found, findItem } from "../queue/listing.ts";
import type { Message } from "../queue/message.ts";
import { describe, Failure } from "../system/failure.ts";
import { oneLine } from "../system/text.ts";
import { localMinute } from "../system/time.ts";
import { addressOf, sayAside } from "./asides.ts";
import { describeSpent } from "./budgets.ts";
import { remindersIn } from "./reminders.ts";
import { cancelItem, retryItem } from "./resolve.ts";
import type { Runtime } from "./runtime.ts";
import { status } from "./status.ts";

// An owner's chat commands. They take effect in the commit that admits them, past the queue and without a model.

const VAULT_PATIENCE = 1000;
const MOST_LISTED = 50;

interface Asking {
  runtime: Runtime;
  channel: string;
  message: Message;
  /** Those of the channel's listeners that have `control`. */
  controllers: string[];
  argument: string;
}

interface Command {
  help: string;
  /** Refused in a group, whose members would read the reply. */
  isPrivate?: boolean;
  takesArgument?: boolean;
  obey(asking: Asking): string;
}

const commands: Map<string, Command> = new Map([
  ["status", { help: "what is running, and what needs you", isPrivate: true, obey: showStatus }],
  ["stop", { help: "end the run in progress", obey: stop }],
  ["new", { help: "start over, without this chat's history", obey: startOver }],
  ["retry", { help: "try again what failed", takesArgument: true, obey: retry }],
  ["skip", { help: "give it up", takesArgument: true, obey: skip }],
  ["reminders", { help: "the reminders of this chat", isPrivate: true, obey: showReminders }],
  ["rules", { help: "what I have learned", isPrivate: true, obey: showRules }],
  ["forget", { help: "drop a rule for good: /forget RULE", isPrivate: true, takesArgument: true, obey: forget }],
  ["help", { help: "this list", obey: () => [...commands].map(([name, { help }]) => `/${name}: ${help}`).join("\n") }],
]);

/** The command that a message is, if it is one. Telegram adds `@bot`, and a mail quotes what it answers. */
export function commandIn({ text }: Message) {
  if (!text.trimStart().startsWith("/")) return undefined;
  const [, name = "", argument = ""] =
    /^\/(\w+)(?:@\w+)?(?:[ \t]+(.{1,200}))?$/.exec(ownStretches(text).join("").trim()) ?? [];
  const command = commands.get(name.toLowerCase());
  return command && (command.takesArgument || argument === "")
    ? { name: name.toLowerCase(), command, argument }
    : undefined;
}

/** Call it in a transaction. */
export function obeyCommand(
  asking: Omit<Asking, "argument">,
  { name, command, argument }: NonNullable<ReturnType<typeof commandIn>>,
): void {
  const { runtime, channel, message, controllers } = asking;
  const isRefused = command.isPrivate && message.group;
  const reply = isRefused
    ? `/${name} shows private things, so ask me in a private chat.`
    : replyOf(command, { ...asking, argument });
  sayAside(runtime, controllers[0] ?? "", addressOf(channel, message), reply);
  queueMicrotask(() => runtime.report({ event: "command", channel, command: name }));
}

function replyOf(command: Command, asking: Asking): string {
  try {
    return command.obey(asking);
  } catch (error) {
    if (error instanceof Failure) return `That did not work: ${describe(error)}.`;
    throw error;
  }
}

function showStatus({ runtime }: Asking): string {
  const { attention, jobs, spending } = status(runtime);
  return [
    attention.length === 0 ? "All is well." : ["Needs you:", ...attention.map((item) => `- ${item}`)].join("\n"),
    `${jobs.running ?? 0} running, ${jobs.queued ?? 0} queued.`,
    spending && `Today: ${describeSpent(spending.today)}. This month: ${describeSpent(spending.month)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The jobs in these states that the command is about: those of this conversation, or else those of no conversation. */
function jobsMeant({ runtime, channel, message, controllers }: Asking, states: string): Job[] {
  const lanes = controllers.map(laneOf);
  const jobs = selectJobs(
    runtime.queue,
    `INDEXED BY jobs_unfinished WHERE finished IS NULL AND state IN (${states}) ORDER BY seq`,
  );
  const ours = jobs.filter(({ agent }) => lanes.includes(laneOf(agent)));
  const here = ours.filter(
    ({ request }) => request.channel === channel && request.message?.conversation === message.conversation,
  );
  return here.length > 0 ? here : ours.filter(({ request }) => !request.message);
}

function stop(asking: Asking): string {
  const running = jobsMeant(asking, "'running'");
  const jobs = running.length > 0 ? running : jobsMeant(asking, "'queued'").slice(0, 1);
  for (const job of jobs) cancelItem(asking.runtime, { job });
  return jobs.length > 0 ? "Stopped." : "Nothing is running.";
}

function startOver({ runtime, channel, message }: Asking): string {
  startAfresh(runtime.queue, { channel, conversation: message.conversation });
  return "Started over. Earlier messages are no longer shown to the model.";
}

function itemMeant(asking: Asking): Found | undefined {
  const { runtime, channel, message, argument } = asking;
  if (argument) return findItem(runtime.queue, argument);
  const [job] = jobsMeant(asking, "'failed', 'uncertain'");
  const stuck = selectDeliveries(
    runtime.queue,
    "WHERE finished IS NULL AND state IN ('failed', 'uncertain') AND kind <> 'notice' ORDER BY seq",
  );
  const here = stuck.find((one) => one.channel === channel && one.message.conversation === message.conversation);
  const delivery = here ?? stuck.find((one) => one.message.conversation === "");
  if (job && (job.request.message || !here)) return { job };
  if (delivery) return { delivery };
  const waiting = jobsMeant(asking, "'queued'").find(({ due }) => due > 0);
  return waiting && { job: waiting };
}

function retry(asking: Asking): string {
  const item = itemMeant(asking);
  if (item) retryItem(asking.runtime, item);
  return item ? "Trying again." : "Nothing here has failed.";
}

function skip(asking: Asking): string {
  const item = itemMeant(asking);
  if (item) cancelItem(asking.runtime, item);
  return item ? "Skipped." : "Nothing here has failed.";
}

function list(lines: string[], none: string): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${oneLine(line)}`).join("\n") || none;
}

function showReminders({ runtime, channel, message }: Asking): string {
  const reminders = [...new Set([message.conversation, ""])].flatMap((one) => remindersIn(runtime.queue, channel, one));
  const lines = reminders.map(({ due, message: { text } }) => `${localMinute(due)}: ${text}`);
  return list(lines.sort(), "No reminder is waiting.");
}

function showRules({ runtime }: Asking): string {
  const { rules } = outlookOf(vaultAt(runtime.brain.root), runtime.clock.now());
  return list(
    rules.map(({ id, principle, status }) => `${principle} (${id.replace(/^pref-/, "")}, ${status})`),
    "I have learned no rule yet.",
  );
}

function forget({ runtime, argument }: Asking): string {
  if (!argument) return "Say which rule, as in /forget no-emoji. /rules lists them.";
  const vault = requireVault(vaultAt(runtime.brain.root));
  const actor = { agent: "owner", now: runtime.clock.now() };
  const { principle } = whileLocked(
    vault,
    () => reject(vault, argument, { reason: "Forgotten from the chat" }, actor),
    VAULT_PATIENCE,
  );
  return `Forgotten for good: ${principle}`;
}

import { MAIN_SPACE } from "../../config/people.ts";
import type { AbilityName } from "../../config/schema.ts";
import { whileLocked } from "../../preferences/changes.ts";
import { ruleSlug } from "../../preferences/notes/names.ts";
import { reject } from "../../preferences/rules.ts";
import { preferenceSummary } from "../../preferences/summary.ts";
import { hasVault, vaultAt } from "../../preferences/vault.ts";
import { startAfresh } from "../../queue/chats.ts";
import { LOCAL } from "../../queue/jobs.ts";
import type { Found } from "../../queue/listing.ts";
import type { Message } from "../../queue/message.ts";
import { remindersIn } from "../../queue/reminders.ts";
import { remoteTurns } from "../../queue/remote-turns.ts";
import { describe, Failure } from "../../system/failure.ts";
import { localMinute } from "../../system/time.ts";
import { tasksLeftAlone } from "../abilities/tasks/commands.ts";
import { describeSpent } from "../jobs/budgets.ts";
import type { Needs } from "../jobs/context.ts";
import { cancelItem, retryItem } from "../jobs/decisions.ts";
import { agentsIn, chooseModel, liveAgentIn } from "../jobs/live-chat.ts";
import { claimSpace } from "../jobs/spaces.ts";
import { shortId } from "../jobs/tasks.ts";
import { addressOf, isFromOwner, listenersOn, queueNotice } from "../outbox/addresses.ts";
import { bulleted } from "../outbox/wording.ts";
import { labelOf } from "../reports/item-lines.ts";
import { status } from "../reports/status.ts";
import { ABILITY_COMMANDS, viewerOf } from "./ability-commands.ts";
import type { Command } from "./command.ts";
import { parseCommand } from "./command-syntax.ts";
import { answering, asksQuestions, grants } from "./question-commands.ts";
import { itemsToResolve, itemWithId, jobsToStop, type Origin } from "./targets.ts";

// Chat commands. They take effect in the commit that admits them, past the queue and without a model.

const VAULT_WAIT = 1000;
const NO_RULES = "I have learned no rule yet.";

interface Invocation {
  command: Command;
  words: string;
}

const FOR_QUESTIONS = { isForQuestions: true, isPrivate: true, takesWords: true };

const OWN_WORK = { isForEveryone: true, takesWords: true };

const commands: Command[] = [
  { name: "status", help: "what is running, and what needs you", isPrivate: true, run: showStatus },
  { name: "stop", help: "stop what I am doing", ...OWN_WORK, run: stop },
  { name: "new", help: "start over, without this chat's history", isForEveryone: true, run: startOver },
  { name: "model", help: "show or change this chat's model", takesWords: true, needsLive: true, run: model },
  { name: "retry", help: "try again what failed", ...OWN_WORK, run: resolving("retry", retry, "Trying again.") },
  { name: "skip", help: "give up on what failed", ...OWN_WORK, run: resolving("skip", skip, "Skipped.") },
  ...ABILITY_COMMANDS,
  { name: "reminders", help: "the reminders of this chat", isPrivate: true, isForEveryone: true, run: showReminders },
  { name: "rules", help: "what I have learned", isPrivate: true, run: showRules },
  { name: "forget", help: "drop the rule that you name", isPrivate: true, takesWords: true, run: forget },
  { name: "allow", help: "allow what I asked about, this once", ...FOR_QUESTIONS, run: answering("allow") },
  { name: "always", help: "allow what I asked about, from now on", ...FOR_QUESTIONS, run: answering("always") },
  { name: "deny", help: "refuse what I asked about", ...FOR_QUESTIONS, run: answering("deny") },
  { name: "answer", help: "answer a question in words", ...FOR_QUESTIONS, run: answering("answer") },
  { name: "grants", help: "what you have always allowed, and how to take it back", ...FOR_QUESTIONS, run: grants },
  { name: "help", help: "this list", isForEveryone: true, run: showHelp },
];

/** Where a command is sent, and to whom. */
interface Place extends Pick<Origin, "channel" | "controllers"> {
  runtime: Needs<"config" | "store">;
  message: Pick<Message, "text" | "conversation">;
  isConsole?: boolean;
}

/** The command that a known person's message is, if it is one. */
export function commandIn(place: Place): Invocation | undefined {
  const typed = parseCommand(place.message.text);
  if (!typed) return undefined;
  const { name, words } = typed;
  const named = commands.filter((one) => one.name === name && isOffered(place, one));
  const command = named.find(({ wordsLike }) => wordsLike?.test(words)) ?? named.find(({ wordsLike }) => !wordsLike);
  if (!command) return undefined;
  return command.takesWords || words === "" ? { command, words } : undefined;
}

function isOffered(place: Place, { needsLive, needsAbility, isForQuestions }: Command): boolean {
  if (needsAbility) return abilitiesAt(place).some((one) => needsAbility.includes(one));
  // The terminal has its own ways to do the rest.
  if (place.channel === LOCAL && !place.isConsole) return false;
  if (isForQuestions) return asksQuestions(place.runtime);
  return place.controllers.length > 0 && (!needsLive || liveAgentAt(place) !== undefined);
}

/** An ability's commands need no `control`, since its receipts name them. */
function abilitiesAt({ runtime, channel, message, controllers }: Place): AbilityName[] {
  const answerers = channel === LOCAL ? controllers : listenersOn(runtime.config(), channel);
  const agents = agentsIn(runtime, answerers, { channel, conversation: message.conversation });
  return agents.flatMap(({ abilities = [] }) => abilities);
}

function liveAgentAt({ runtime, controllers, channel, message }: Place) {
  return liveAgentIn(runtime, controllers, { channel, conversation: message.conversation });
}

function mayUse({ isOwner }: Origin, { isForEveryone, needsAbility }: Command): boolean {
  return Boolean(isOwner || isForEveryone || needsAbility);
}

export function runCommand(sent: Omit<Origin, "space" | "isOwner">, invocation: Invocation, speaker = ""): void {
  const { tx, runtime, channel, message } = sent;
  const space = claimSpace(tx, runtime.config(), channel, message) ?? MAIN_SPACE;
  const origin = { ...sent, space, isOwner: isFromOwner(runtime.config(), channel, message) };
  queueNotice(tx, runtime.config(), speaker, addressOf(channel, message), replyToCommand(origin, invocation));
  queueMicrotask(() => runtime.report({ event: "command", channel, command: invocation.command.name }));
}

export function replyToCommand(origin: Origin, { command, words }: Invocation): string {
  if (!mayUse(origin, command)) return `Only an owner can send /${command.name}. /help lists what you can send.`;
  if (command.isPrivate && origin.message.group) return `Send /${command.name} in a private chat with me.`;
  try {
    return command.run(origin, words);
  } catch (error) {
    // Thrown on, an unreadable file would keep this message, and so every later one, from being admitted.
    const isExpected = error instanceof Failure || (error instanceof Error && "syscall" in error);
    if (!isExpected) throw error;
    // Such an error's remedy names a command for the terminal.
    const cause = (error instanceof Failure && error.fault?.cause) || describe(error);
    return `That did not work: ${cause.replace(/[^?]$/, "$&.")}`;
  }
}

export function commandsAt(place: Place): Command[] {
  return commands.filter((one) => isOffered(place, one));
}

function showHelp(origin: Origin): string {
  const offered = commandsAt(origin).filter((one) => mayUse(origin, one));
  // As code, since a tap on "/stop ID" would send a plain /stop.
  return bulleted(offered.map(({ name, usage, help }) => `${usage ? `\`/${usage}\`` : `/${name}`}: ${help}`));
}

function showStatus({ runtime }: Origin): string {
  const { attention, jobs, spending, budget } = status(runtime, { isForChat: true });
  const lines = [
    attention.length === 0 ? "All is well.\n" : `Needs you:\n${bulleted(attention)}\n`,
    `${jobs.running ?? 0} running, ${jobs.queued ?? 0} waiting.`,
  ];
  if (spending) {
    lines.push(`Today: ${describeSpent(spending.today, budget)}.`, `This month: ${describeSpent(spending.month)}.`);
  }
  return lines.join("\n");
}

function stop(origin: Origin): string {
  const jobs = jobsToStop(origin);
  const away = jobs.flatMap((job) => (job.state === "queued" && remoteTurns.load(origin.tx, job.id)) || []);
  for (const job of jobs) cancelItem(origin.tx, { job });
  const tasks = tasksLeftAlone(origin.tx, origin.runtime.config(), viewerOf(origin));
  const worker = away[0]?.place.worker;
  if (worker) return `Cancelled. The worker ${worker} may keep going until I can reach it.${tasks}`;
  return (jobs.length > 0 ? "Stopped." : "Nothing is running here.") + tasks;
}

function startOver({ tx, channel, message }: Origin): string {
  startAfresh(tx, { channel, conversation: message.conversation });
  return "Started over. I no longer see the earlier messages.";
}

function model(origin: Origin, words: string): string {
  const { tx, channel, message } = origin;
  return chooseModel(tx, liveAgentAt(origin), { channel, conversation: message.conversation }, words);
}

function retry({ tx, runtime }: Origin, item: Found): void {
  retryItem(tx, runtime, item);
}

function skip({ tx }: Origin, item: Found): void {
  cancelItem(tx, item);
}

function resolving(name: string, decide: (origin: Origin, item: Found) => void, done: string): Command["run"] {
  return (origin, id) => {
    const items = id ? [itemWithId(origin, id)] : itemsToResolve(origin);
    const [item] = items;
    if (!item) return "Nothing here has failed.";
    if (items.length > 1) return `Say which one:\n${bulleted(items.map((one) => offerOf(name, one)))}`;
    decide(origin, item);
    return done;
  };
}

function offerOf(name: string, item: Found): string {
  return `/${name} ${shortId(item.job ?? item.delivery)}: ${labelOf(item)}`;
}

function showReminders({ tx, channel, message, space }: Origin): string {
  // Those that a schedule or the terminal has set belong to no conversation.
  const conversations = [...new Set([message.conversation, ...(space === MAIN_SPACE ? [""] : [])])];
  const reminders = conversations.flatMap((one) => remindersIn(tx, channel, one));
  const lines = reminders.sort((a, b) => a.due - b.due).map((one) => `${localMinute(one.due)}: ${one.message.text}`);
  return bulleted(lines) || "No reminder is waiting.";
}

function showRules({ runtime }: Origin): string {
  const { rules } = preferenceSummary(vaultAt(runtime.brain.root), runtime.clock.now());
  const standings: Record<string, string> = { unconfirmed: ", on trial", quarantine: ", suspended" };
  const lines = rules.map(({ id, principle, status }) => `${principle} (${ruleSlug(id)}${standings[status] ?? ""})`);
  return bulleted(lines) || NO_RULES;
}

function forget({ runtime }: Origin, name: string): string {
  const vault = vaultAt(runtime.brain.root);
  if (!hasVault(vault)) return NO_RULES;
  if (!name) return "Say which rule, as in `/forget no-emoji`. /rules lists them.";
  const request = { reason: "Forgotten from the chat", evenIfPinned: true };
  const actor = { agent: "owner", now: runtime.clock.now() };
  const { principle } = whileLocked(vault, () => reject(vault, name, request, actor), VAULT_WAIT);
  return `Forgotten for good: ${principle}`;
}

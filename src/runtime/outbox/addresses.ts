import { routeOf } from "../../channels/open.ts";
import { CHAT, dispatchGroupOf, programOf } from "../../config/agent.ts";
import { ownerIds, personOf } from "../../config/people.ts";
import type { Config } from "../../config/schema.ts";
import type { Conversation } from "../../queue/chats.ts";
import { addDelivery, type Delivery } from "../../queue/deliveries.ts";
import { rememberAnswer } from "../../queue/history.ts";
import type { JobRequest } from "../../queue/jobs.ts";
import type { Message, Outgoing } from "../../queue/message.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import type { Tx } from "../../queue/store.ts";
import { formatTime } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";

// What bf says in a chat by itself, without a model: notices, and replies to commands.

export interface Address {
  channel: string;
  conversation: string;
  reply_to: string;
}

type Said = Omit<Outgoing, keyof Address>;

export function isFromOwner(config: Config, channel: string, { sender }: Pick<Message, "sender">): boolean {
  return ownerIds(config).includes(`${channel}:${sender}`);
}

/** From an owner, or from one of `people`. */
export function isFromKnownPerson(config: Config, channel: string, message: Pick<Message, "sender">): boolean {
  return isFromOwner(config, channel, message) || personOf(config, channel, message.sender) !== undefined;
}

/** The assistants that have `control`, and the chat if it has. */
export function controllers({ assistants, chat }: Config): string[] {
  const names = [...assistants].filter(([, { enabled, control }]) => enabled && control).map(([name]) => name);
  return chat.control ? [...names, CHAT] : names;
}

export function controllersOn(config: Config, channel: string): string[] {
  return controllers(config).filter((name) => inputChannels(config, name).includes(channel));
}

/** The assistants that answer a channel's messages, and the chat if it does. */
export function listenersOn(config: Config, channel: string): string[] {
  return [...config.assistants.keys(), CHAT].filter((name) => inputChannels(config, name).includes(channel));
}

function inputChannels({ assistants, chat }: Config, controller: string): string[] {
  return (assistants.get(controller) ?? chat).inputs.map(({ channel }) => channel.name);
}

/** Who speaks up for an agent. A program has no chat of its own, so any controller does. */
export function controllerOf(config: Config, agent: string | null): string | undefined {
  const all = controllers(config);
  if (agent !== null && !programOf(agent)) return all.find((name) => name === agent);
  return all.find((name) => name === CHAT) ?? all[0];
}

export function addressOf(channel: string, { conversation, id }: Message): Address {
  return { channel, conversation, reply_to: id };
}

/** Remembers where an owner last wrote in private. */
export function noteHome(tx: Tx, controllers: string[], channel: string, message: Message): void {
  if (message.group) return;
  const address = addressOf(channel, message);
  for (const controller of controllers) saveProgress(tx, "home", controller, address);
  const last = loadProgress(tx, "owner", "");
  const isAnother = last && (last.channel !== channel || last.sender !== message.sender);
  if (isAnother) saveProgress(tx, "owner", `${last.channel}:${last.sender}`, last);
  saveProgress(tx, "owner", "", { ...address, sender: message.sender });
}

/** Where each owner last wrote in private, the very last first. */
export function ownersChats({ config, store }: Needs<"config" | "store">) {
  return ["", ...ownerIds(config())].flatMap((id) => loadProgress(store, "owner", id) ?? []);
}

/** Where the owner reads a notice: in the job's conversation if that is theirs, and else where they can answer. */
export function ownersAddress(
  runtime: Needs<"config" | "store">,
  controller: string,
  { channel, message, isFromOwner }: Partial<JobRequest> = {},
): Address | undefined {
  const config = runtime.config();
  const post = config.assistants.get(controller)?.post;
  const fallback = post ?? inputChannels(config, controller)[0];
  const candidates = [
    isFromOwner && channel && message ? addressOf(channel, message) : undefined,
    loadProgress(runtime.store, "home", controller),
    fallback ? { channel: fallback, conversation: "", reply_to: "" } : undefined,
  ];
  return candidates.find((address) => address && routeOf(config.channels.get(address.channel)));
}

/** `speaker` is the agent whose dispatcher sends it. */
export function queueNotice(tx: Tx, config: Config, speaker: string, address: Address, said: string | Said): Delivery {
  const { channel, ...thread } = address;
  const route = routeOf(config.channels.get(channel));
  const message = { ...thread, ...(typeof said === "string" ? { text: said } : said) };
  return addDelivery(tx, { kind: "notice", dispatchGroup: dispatchGroupOf(speaker), channel, route, message });
}

/** Puts bf's own words in a chat's history, where the agent's next turn sees them. `position` is a message's. */
export function rememberNotice(tx: Tx, where: Conversation, text: string, position?: number): void {
  rememberAnswer(tx, where, { role: "assistant", sender: "bf", time: formatTime(tx.now), text }, { position });
}

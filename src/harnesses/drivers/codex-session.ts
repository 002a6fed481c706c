import * as z from "zod";
import { mayAsk } from "../../config/agent.ts";
import { newUuid } from "../../system/ids.ts";
import type { DrivenTurn, LiveOutput, Session, SessionLink } from "../driver.ts";
import type { TurnFile } from "../files.ts";
import { isStrictSchema } from "../strict-schema.ts";
import { TurnReader } from "./codex-events.ts";
import { allowCallsOf } from "./codex-guard.ts";
import { removePlaceholders } from "./codex-profile.ts";
import type { AppServer } from "./codex-rpc.ts";
import { openThread, startServer, type Thread } from "./codex-thread.ts";

const startedSchema = z.object({ turn: z.object({ id: z.string() }) });
const addressSchema = z.object({ threadId: z.string() });

/** A hook before a call, or a call of one of our own tools. */
const mayWaitSchema = z.union([
  z.object({ run: z.object({ id: z.string(), eventName: z.literal("preToolUse") }) }).transform(({ run }) => run.id),
  z.object({ item: z.object({ id: z.string(), server: z.literal("bf") }) }).transform(({ item }) => item.id),
]);

interface RunningTurn {
  id: Promise<string>;
  reader: TurnReader;
  /** Settles each steering message that the model has yet to get, by its id. */
  steers: Map<string, (isTaken: boolean) => void>;
}

export async function openSession(turn: DrivenTurn, link: SessionLink): Promise<Session> {
  const server = await startServer(turn, link);
  const thread = await openThread(server, turn);
  return new CodexSession(server, link, thread, turn);
}

class CodexSession implements Session {
  readonly id: string;
  readonly #server: AppServer;
  readonly #link: SessionLink;
  readonly #threadId: string;
  readonly #turn: DrivenTurn;
  /** The hooks and calls under way that may be waiting for the owner. */
  readonly #waits = new Set<string>();
  #running: RunningTurn | undefined;

  constructor(server: AppServer, link: SessionLink, thread: Thread, turn: DrivenTurn) {
    this.id = thread.sessionId;
    this.#server = server;
    this.#link = link;
    this.#threadId = thread.id;
    this.#turn = turn;
    server.onNotification = (method, params) => this.#receive(method, params);
  }

  async prompt(text: string, files?: TurnFile[]): Promise<LiveOutput> {
    const steers: RunningTurn["steers"] = new Map();
    const reader = new TurnReader(this.#link, (clientId) => steers.get(clientId)?.(true));
    const outputSchema = isStrictSchema(this.#turn.schema) ? this.#turn.schema : undefined;
    const starting = this.#request("turn/start", { input: inputOf(text, files), outputSchema });
    const id = starting.then((result) => startedSchema.parse(result).turn.id);
    this.#running = { id, reader, steers };
    allowCallsOf(this.#turn, await id);
    const output = await reader.output;
    this.#running = undefined;
    for (const wait of this.#waits) this.#endWait(wait);
    await this.#endCommands();
    // Codex accepted these and never passed them on. They must not turn up in a later turn as well.
    if (steers.size > 0) this.#link.stop("held a message back");
    for (const settle of steers.values()) settle(false);
    // A message counts as taken only once the model has it.
    return output.reply === undefined ? { ...output, unread: 0 } : output;
  }

  async steer(text: string, files?: TurnFile[]): Promise<boolean> {
    const running = this.#running;
    if (!running) return false;
    const clientUserMessageId = newUuid();
    const params = { expectedTurnId: await running.id, clientUserMessageId, input: inputOf(text, files) };
    return new Promise((resolve) => {
      const settle = (isTaken: boolean) => {
        running.steers.delete(clientUserMessageId);
        resolve(isTaken);
      };
      running.steers.set(clientUserMessageId, settle);
      this.#request("turn/steer", params).catch(() => settle(false));
    });
  }

  interrupt(): void {
    // It is refused only when the turn has ended anyway.
    this.#running?.id.then((turnId) => this.#request("turn/interrupt", { turnId })).catch(() => {});
  }

  /** A command goes on after its turn, even after an interrupted one. */
  async #endCommands(): Promise<void> {
    await this.#request("thread/backgroundTerminals/clean", {}).catch(() => this.#link.stop("kept its commands"));
    if (this.#turn.sandbox) removePlaceholders(this.#turn.sandbox);
  }

  /** After 30 s a script yields, and a model that then answered would withdraw its question. So Codex is paused. */
  #trackWaits(method: string, params: unknown): void {
    const wait = mayWaitSchema.safeParse(params).data;
    if (wait === undefined) return;
    if (method.endsWith("/completed")) this.#endWait(wait);
    else if (method.endsWith("/started")) this.#beginWait(wait);
  }

  #beginWait(wait: string): void {
    if (this.#waits.size === 0) this.#setPause("thread/increment_elicitation");
    this.#waits.add(wait);
  }

  #endWait(wait: string): void {
    if (this.#waits.delete(wait) && this.#waits.size === 0) this.#setPause("thread/decrement_elicitation");
  }

  #setPause(method: string): void {
    // Without the pause, a call still waits for its answer.
    this.#request(method, {}).catch(() => {});
  }

  #request(method: string, params: object): Promise<unknown> {
    return this.#server.request(method, { threadId: this.#threadId, ...params });
  }

  #receive(method: string, params: unknown): void {
    if (addressSchema.safeParse(params).data?.threadId !== this.#threadId) return;
    if (this.#running && mayAsk(this.#turn.agent)) this.#trackWaits(method, params);
    if (this.#running) this.#running.reader.read(method, params);
    else if (method === "turn/started") this.#link.stop("began a turn by itself");
  }
}

function inputOf(text: string, images: TurnFile[] = []) {
  return [...images.map(({ path }) => ({ type: "localImage", path })), { type: "text", text }];
}

import type {
  ClientContext,
  ContentBlock,
  RequestPermissionRequest,
  SessionNotification,
  UsageUpdate,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Usage } from "../../../queue/bodies.ts";
import type { DrivenTurn, LiveOutput, Session, SessionLink } from "../../driver.ts";
import { base64Of, type TurnFile } from "../../files.ts";
import type { AcpAgent } from "./agent.ts";
import { connect, errorOf, type Listener } from "./connection.ts";
import { instructionsOf } from "./instructions.ts";
import { open } from "./opening.ts";
import { CANCELLED, OwnCalls } from "./own-calls.ts";
import { isSilence, mayBeSignOff, ONLY_LAST, REMINDER, ReplyFormat, UNSENT } from "./reply.ts";
import { ToolServer } from "./tool-server.ts";
import { AcpTurn } from "./turn.ts";
import { WorkTools } from "./work-tools.ts";

/** A message that ends in one of these ways is not whole. */
const UNFINISHED = new Map([
  ["max_tokens", "the answer or the session is too long for the context window"],
  ["max_turn_requests", "the agent ended the turn after too many requests"],
  ["refusal", "the model declined to go on"],
]);

const responseSchema = z.object({
  stopReason: z.string(),
  usage: z
    .object({ inputTokens: z.number(), outputTokens: z.number(), thoughtTokens: z.number().nullish() })
    .optional()
    .catch(undefined),
});

export async function openSession(agent: AcpAgent, turn: DrivenTurn, link: SessionLink): Promise<Session> {
  const work = agent.isKnown ? new WorkTools(turn, link) : undefined;
  await work?.open();
  const session = new AcpSession(agent, turn, link, work);
  await session.open();
  return session;
}

class AcpSession implements Session, Listener {
  id = "";
  defaultModel: string | undefined;
  readonly #agent: AcpAgent;
  readonly #turn: DrivenTurn;
  readonly #link: SessionLink;
  readonly #format: ReplyFormat;
  readonly #server: ToolServer;
  readonly #ownCalls: OwnCalls;
  #peer: ClientContext | undefined;
  #takesImages = false;
  /** The instructions, while they are yet to go ahead of a new session's first prompt. */
  #lead: string | undefined;
  /** As the agent last reported them: the session's cost, and the tokens that it holds. */
  #usd: number | undefined;
  #size = 0;
  #hasShrunk = false;

  constructor(agent: AcpAgent, turn: DrivenTurn, link: SessionLink, work?: WorkTools) {
    this.#agent = agent;
    this.#turn = turn;
    this.#link = link;
    this.#format = new ReplyFormat(turn);
    this.#server = new ToolServer(link, this.#format, work);
    this.#ownCalls = new OwnCalls(agent, turn, link, this.#server);
  }

  async open(): Promise<void> {
    const [agent, turn, link] = [this.#agent, this.#turn, this.#link];
    const instructions = instructionsOf(agent, turn, this.#format);
    const usual = ToolServer.commandFor(turn);
    const given = { link, instructions, server: usual, served: this.#server.namesFor(turn) };
    const { command, server = usual } = await agent.prepare(turn, given);
    this.#peer = await connect(link, command, this);
    const resume = turn.session?.resume;
    const model = agent.takesModel ? undefined : (turn.model ?? turn.agent.model);
    const { id, can, defaultModel } = await open(this.#peer, { cwd: command.cwd, mcpServers: [server], resume, model });
    if (agent.isKnown) await this.#server.untilListed();
    else if (resume === undefined) this.#lead = instructions;
    this.id = id;
    if (!agent.takesModel) this.defaultModel = defaultModel;
    this.#takesImages = can.promptCapabilities?.image === true;
  }

  async prompt(text: string, files: TurnFile[] = []): Promise<LiveOutput> {
    const current = new AcpTurn(this.#link, this.#format.isForPerson);
    const blocks = [textBlock(this.#lead ? `${this.#lead}\n\n${text}` : text), ...files.map(this.#imageBlock)];
    this.#lead = undefined;
    this.#hasShrunk = false;
    this.#server.current = current;
    this.#link.progress.hasBegun = true;
    const usage: Usage = {};
    const ending = await this.#answer(current, blocks, usage).catch((error) => ({ error: errorOf(error) }));
    current.end();
    this.#server.current = undefined;
    if (!ending.error) this.#server.noteIfUnlisted(this.#turn);
    const total = this.#usd === undefined ? undefined : { usd: this.#usd };
    return { ...ending, usage, total, hasCompacted: this.#hasShrunk };
  }

  interrupt(): void {
    this.#server.current?.end();
    this.#peer?.notify("session/cancel", { sessionId: this.id }).catch(() => {});
  }

  asksToSignIn(lines: string): boolean {
    return this.#agent.signInPrompt?.test(lines) ?? false;
  }

  /** What comes between turns, such as the history of a session that is being loaded, is for nobody. */
  onUpdate({ sessionId, update }: SessionNotification): void {
    const { current } = this.#server;
    if (!current || sessionId !== this.id) return;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        current.addText(update);
        this.#requireRoom(current);
        break;
      case "agent_thought_chunk":
        current.addThought(update);
        break;
      case "tool_call":
      case "tool_call_update":
        this.#ownCalls.observe(current.addCall(update));
        break;
      case "usage_update":
        this.#noteUsage(update);
        break;
    }
  }

  async onPermission(request: RequestPermissionRequest, gone: AbortSignal) {
    const { current } = this.#server;
    if (!current || current.over.aborted) return CANCELLED;
    const ended = AbortSignal.any([gone, current.over, this.#link.stopped]);
    return this.#ownCalls.answer(request, current.addCall(request.toolCall), ended).catch(() => CANCELLED);
  }

  async #answer(current: AcpTurn, blocks: ContentBlock[], usage: Usage): Promise<LiveOutput> {
    let reason = await this.#send(blocks, usage);
    const isAborted = current.over.aborted || this.#link.stopped.aborted;
    if (reason === "end_turn" && !isAborted) reason = await this.#askAgainIfNeeded(current, usage);
    // We are ending it, and its death tells why.
    if (this.#link.stopped.aborted) return new Promise(() => {});
    // An agent may say end_turn of a turn that was cancelled, whose message is cut short.
    if (current.over.aborted) return {};
    const message = current.message.trim();
    if (reason === "end_turn") return message === "" ? {} : this.#format.read(message, current.added);
    // Only a session that is too long can end before the model has been asked.
    if (reason !== "max_tokens") this.#link.progress.hasSpoken = true;
    return { error: { words: UNFINISHED.get(reason) ?? `the agent ended the turn as ${reason}` } };
  }

  /** A model that has answered, and then called a tool, may think that it has no more to say. Gives how the turn ends. */
  async #askAgainIfNeeded(current: AcpTurn, usage: Usage): Promise<string> {
    const { message, longestUnsent } = current;
    const askAgain = (request: string) => {
      current.message = "";
      return this.#send([textBlock(request)], usage);
    };
    // That is no silence: Gemini CLI ends in this way when its model's answer was blocked or broken.
    if (message.trim() === "") return askAgain(REMINDER);
    if (isSilence(message)) return longestUnsent > 0 && this.#isAwaited() ? askAgain(UNSENT) : "end_turn";
    if (!this.#format.isForPerson || !mayBeSignOff(message, longestUnsent)) return "end_turn";
    // The short message may be the answer after all, so it stands unless a better one comes.
    const reason = await askAgain(ONLY_LAST).catch(() => "failed");
    if (reason !== "end_turn" || current.message.trim() === "" || isSilence(current.message)) current.message = message;
    return "end_turn";
  }

  /** A schedule often has nothing to say. */
  #isAwaited(): boolean {
    return !["schedule", "wake"].includes(this.#turn.variables.BF_TRIGGER ?? "");
  }

  /** Adds to `usage`, and gives the reason for the end. */
  async #send(prompt: ContentBlock[], usage: Usage): Promise<string> {
    const answer = await this.#peer?.request("session/prompt", { sessionId: this.id, prompt });
    // The SDK may still be handing on the updates that came before it.
    await new Promise(setImmediate);
    const { stopReason = "unknown", usage: counted } = responseSchema.safeParse(answer).data ?? {};
    if (counted && this.#agent.countsTokens) {
      usage.input_tokens = (usage.input_tokens ?? 0) + counted.inputTokens;
      usage.output_tokens = (usage.output_tokens ?? 0) + counted.outputTokens + (counted.thoughtTokens ?? 0);
    }
    return stopReason;
  }

  #noteUsage({ used, cost }: UsageUpdate): void {
    if (cost?.currency === "USD") this.#usd = cost.amount;
    if (used < this.#size) this.#hasShrunk = true;
    this.#size = used;
  }

  #requireRoom({ message }: AcpTurn): void {
    const limit = this.#turn.agent.max_bytes;
    if (message.length > limit) this.#link.stop(`printed more than its max_bytes of ${limit}`);
  }

  readonly #imageBlock = (file: TurnFile): ContentBlock =>
    this.#takesImages
      ? { type: "image", mimeType: file.type, data: base64Of(file) }
      : textBlock(`You cannot be shown the image ${file.name}, since this agent takes none. Say so in your reply.`);
}

/** Agents take a leading slash for a command of theirs, and Gemini CLI a dollar sign too. */
function textBlock(text: string): ContentBlock {
  return { type: "text", text: /^\s*[/$]/.test(text) ? `Message:\n${text}` : text };
}

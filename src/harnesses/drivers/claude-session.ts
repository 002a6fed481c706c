import * as z from "zod";
import { mayAsk } from "../../config/agent.ts";
import type { Usage } from "../../queue/bodies.ts";
import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { newUuid } from "../../system/ids.ts";
import type { DrivenTurn, LiveCommand, LiveOutput, Session, SessionLink } from "../driver.ts";
import type { TurnFile } from "../files.ts";
import { quote, Refusal } from "../outage.ts";
import { ClaudeCalls } from "./claude-calls.ts";
import { claudeCommand, serversOf } from "./claude-command.ts";
import { ClaudeEvents } from "./claude-events.ts";
import { userFrame } from "./claude-message.ts";
import { observeClaude, readClaudeResult } from "./claude-output.ts";
import { removePlaceholders } from "./claude-placeholders.ts";
import { ClaudeRequests } from "./claude-requests.ts";
import { requireSandboxInForce } from "./claude-sandbox.ts";
import { findMissingServer } from "./claude-servers.ts";

/** A command that ends in the background, or a timer, would start a turn that nobody asked for. */
const ONLY_WHEN_ASKED = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1", CLAUDE_CODE_DISABLE_CRON: "1" };

const UNASKED = "began a turn by itself";

const resultSchema = z.object({
  /** The messages that it answers. */
  user_message_uuids: z.array(z.string()).default([]),
  /** What began it, unless a message did. */
  origin: z.unknown().optional(),
  model_usage_since_last_result: z.record(z.string(), z.object({ costUSD: z.number() })).optional(),
});

const responseSchema = z.object({ request_id: z.string(), response: z.unknown().optional() });

type Frame = Record<string, unknown>;

/** One of our turns. It is several of Claude Code's when a message comes too late to join the first. */
interface OpenTurn {
  unanswered: Set<string>;
  output: LiveOutput;
  resolve(output: LiveOutput): void;
}

/** Claude Code on its stream-json protocol. */
export class ClaudeSession implements Session {
  readonly id: string;
  readonly #link: SessionLink;
  readonly #setup: DrivenTurn;
  readonly #servers: string[];
  readonly #events = new ClaudeEvents();
  readonly #calls = new ClaudeCalls();
  readonly #requests: ClaudeRequests;
  #send: (frame: object) => void = () => {};
  /** Our latest request. None is made while another is awaited. */
  #asked: { id: string; resolve(response: unknown): void; reject(error: Failure): void } | undefined;
  #turn: OpenTurn | undefined;

  private constructor(turn: DrivenTurn, link: SessionLink) {
    this.id = turn.session?.resume?.id ?? newUuid();
    this.#servers = Object.keys(serversOf(turn));
    this.#setup = turn;
    this.#link = link;
    this.#requests = new ClaudeRequests(link, (frame) => this.#send(frame));
  }

  static async open(turn: DrivenTurn, link: SessionLink): Promise<Session> {
    const session = new ClaudeSession(turn, link);
    const argv = [
      "--input-format=stream-json",
      "--include-partial-messages",
      `${turn.session?.resume ? "--resume" : "--session-id"}=${session.id}`,
    ];
    const command = claudeCommand(turn, { argv, variables: ONLY_WHEN_ASKED });
    const mustEndWithUs = mayAsk(turn.agent) || turn.session?.isForOneJob;
    session.#send = await link.start(mustEndWithUs ? endingWithUs(command) : command, (frame) =>
      session.#receive(frame),
    );
    // It answers once it has loaded the session. For one that it cannot, it prints a result instead.
    await session.#ask("initialize");
    if (turn.sandbox) requireSandboxInForce(await session.#ask("get_settings"));
    return session;
  }

  /** A turn's `init` frame tells of a missing server too, but by then the model has been asked. */
  async checkReady(): Promise<void> {
    const missingServer = await findMissingServer(this.#setup, () => this.#ask("mcp_status"));
    if (!missingServer) return;
    Object.assign(this.#link.progress, { hasBegun: true, missingServer });
    throw new Refusal(`the required MCP server ${missingServer} did not start`);
  }

  prompt(text: string, files?: TurnFile[]): Promise<LiveOutput> {
    return new Promise((resolve) => {
      this.#turn = { unanswered: new Set(), output: {}, resolve };
      this.#say(this.#turn, text, files);
    });
  }

  async steer(text: string, files?: TurnFile[]): Promise<boolean> {
    if (!this.#turn) return false;
    this.#say(this.#turn, text, files);
    return true;
  }

  interrupt(): void {
    // A message that still waits would otherwise start a turn at once.
    this.#request({ subtype: "interrupt", cancel_queued: true });
  }

  #ask(subtype: string): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#asked = { id: this.#request({ subtype }), resolve, reject };
    });
  }

  #request(request: object): string {
    const id = newUuid();
    this.#send({ type: "control_request", request_id: id, request });
    return id;
  }

  #say({ unanswered }: OpenTurn, text: string, files?: TurnFile[]): void {
    const uuid = newUuid();
    unanswered.add(uuid);
    this.#send({ ...userFrame(text, files), uuid });
  }

  #receive(frame: Frame): void {
    if (frame.type === "control_request") void this.#requests.answer(frame);
    else if (frame.type === "control_cancel_request") this.#requests.withdraw(frame);
    else if (this.#turn) this.#follow(this.#turn, frame);
    else if (frame.subtype === "init") this.#link.stop(UNASKED);
    else if (frame.type === "control_response") this.#takeResponse(frame);
    else if (frame.type === "result") this.#asked?.reject(new Failure(errorIn(frame)));
  }

  #takeResponse(frame: Frame): void {
    const { request_id, response } = responseSchema.parse(frame.response);
    if (request_id === this.#asked?.id) this.#asked.resolve(response);
  }

  #follow(turn: OpenTurn, frame: Frame): void {
    observeClaude(frame, this.#link.progress, this.#servers);
    for (const event of [...this.#calls.of(frame), ...this.#events.of(frame)]) this.#link.emit(event);
    if (frame.subtype === "compact_boundary") turn.output.hasCompacted = true;
    if (frame.type === "result") this.#takeResult(turn, frame);
  }

  #takeResult(turn: OpenTurn, frame: Frame): void {
    const { user_message_uuids: answered, origin } = resultSchema.parse(frame);
    turn.output = withResult(turn.output, frame);
    if (answered.length === 0 && !turn.output.error) {
      this.#link.stop(origin ? UNASKED : "is too old for live turns; run `claude update`, or remove live");
      return;
    }
    for (const uuid of answered) turn.unanswered.delete(uuid);
    if (turn.unanswered.size > 0 && !turn.output.error) return;
    this.#end(turn);
  }

  #end(turn: OpenTurn): void {
    this.#turn = undefined;
    this.#requests.withdrawAll();
    if (this.#setup.sandbox) removePlaceholders(this.#setup.folder);
    turn.resolve(turn.output.error ? { ...turn.output, unread: turn.unanswered.size } : turn.output);
    if (this.#requests.hasAllowedHost) this.#link.stop("would have kept a host open for its next turn");
  }
}

/** When its input closes it still finishes its turn, commands included. Linux can end it as soon as we are killed. */
function endingWithUs(command: LiveCommand): LiveCommand {
  const [setpriv, claude] = ["setpriv", "claude"].map((name) => findExecutable(name, "/"));
  return setpriv && claude ? { ...command, argv: [setpriv, "--pdeathsig", "TERM", ...command.argv] } : command;
}

function errorIn(result: Frame): string {
  return quote(readClaudeResult(result).error?.words ?? "");
}

function withResult(before: LiveOutput, result: Frame): LiveOutput {
  const { reply, error, usage: { usd: sum, ...tokens } = {} } = readClaudeResult(result);
  // It saves the session's sum only as it exits, so after a kill that is too low. The result's own cost is exact.
  const byModel = resultSchema.parse(result).model_usage_since_last_result;
  const usd = byModel && Object.values(byModel).reduce((all, { costUSD }) => all + costUSD, 0);
  return {
    ...before,
    reply,
    error,
    earlier: before.reply === undefined ? before.earlier : [...(before.earlier ?? []), before.reply],
    usage: addUsage(before.usage, { ...tokens, usd }),
    total: byModel ? undefined : { usd: sum },
  };
}

function addUsage(before: Usage | undefined, more: Usage): Usage {
  const add = (key: keyof Usage) => (before?.[key] ?? 0) + (more[key] ?? 0);
  return { usd: add("usd"), input_tokens: add("input_tokens"), output_tokens: add("output_tokens") };
}

// ACP holds no agent to a schema. Its final message is what it says, and the reply's other members go through a tool,
// where a mistake can be mended in the same turn.
import { Failure } from "../../../system/failure.ts";
import { isObject, parseObject } from "../../../system/json.ts";
import type { DrivenTurn } from "../../driver.ts";
import type { UncheckedReply } from "../../harness.ts";
import { unfenced } from "../../output.ts";
import type { ToolDescription } from "./work-tools.ts";

export const REPLY_TOOL = "add_to_reply";
export const SILENCE = "NO_REPLY";
export const REMINDER = `You ended without a message, so nothing was delivered. Write it now, or ${SILENCE} to stay silent.`;
export const UNSENT = `What you wrote before a tool call was not delivered. If it was your answer, write it again now. Otherwise write ${SILENCE}.`;
export const ONLY_LAST = `Only your last message is delivered, and not what you wrote before a tool call. If that held your answer, write the whole answer now. Otherwise write ${SILENCE}, and your last message is delivered as it is.`;
const ADDED =
  "It takes effect with your final message. Write that now, in full: nothing before this call is delivered.";

const SILENT_MESSAGE = new RegExp(`^[\\s*\`]*${SILENCE}[\\s*\`.]*$`);

/** The most characters of a message such as "Done." or "I have saved that." */
const LONGEST_SIGN_OFF = 60;

type Members = Record<string, unknown>;

export function isSilence(message: string): boolean {
  return SILENT_MESSAGE.test(message);
}

/** Whether a last message is so short, beside what was written before a call, that the answer may have been there. */
export function mayBeSignOff(message: string, longestUnsent: number): boolean {
  const { length } = message.trim();
  return length <= LONGEST_SIGN_OFF && 2 * length < longestUnsent;
}

export class ReplyFormat {
  /** Those beside `say`. A caller's schema has none, since the prompt asks for that as JSON. */
  readonly #members: Members | undefined;
  readonly #hasTool: boolean;

  constructor({ schema, agent }: DrivenTurn) {
    const { properties } = schema as { properties?: unknown };
    const { say, ...members } = isObject(properties) ? properties : {};
    this.#members = say && members.wake ? members : undefined;
    // `wake` is in every reply, also where it is off.
    this.#hasTool = this.#members !== undefined && (agent.wake !== undefined || Object.keys(members).length > 1);
  }

  get isForPerson(): boolean {
    return this.#members !== undefined;
  }

  get instructions(): string | undefined {
    if (!this.#members) return undefined;
    const members = Object.keys(this.#members).join(", ");
    return [
      "Your reply is your final message, the one after your last tool call. It is delivered as you write it, and nothing before it is.",
      "So if you have answered before a call, give that answer again in full.",
      `To stay silent, write only ${SILENCE}.`,
      this.#hasTool
        ? `The other members of your reply (${members}) are set only by calling ${REPLY_TOOL}, before that message. Saying that you will do such a thing does not do it.`
        : "You cannot come back later by yourself, so promise that only where a tool has set it up.",
    ].join(" ");
  }

  get tools(): ToolDescription[] {
    if (!this.#hasTool) return [];
    const description =
      `Sets members of your reply (${Object.keys(this.#members ?? {}).join(", ")}). ` +
      "Call it before you write your message, with which they take effect. " +
      "Give only those that you need. A later call replaces the members that it names.";
    return [{ name: REPLY_TOOL, description, inputSchema: { type: "object", properties: this.#members } }];
  }

  /** Gives the tool's result, or throws a Failure in words for the model. */
  check({ checkReply }: DrivenTurn, given: Members): string {
    const fits = (name: string) => name !== "say" && checkReply({ reply: this.#replyOf({ [name]: given[name] }) });
    const wrong = Object.keys(given).filter((name) => !fits(name));
    if (wrong.length === 0) return ADDED;
    throw new Failure(
      `Nothing was set, since this does not match the tool's schema: ${wrong.join(", ")}. Call it again.`,
    );
  }

  /** `added` is what the tool was given. */
  read(message: string, added: Members): UncheckedReply {
    if (!this.#members) return { text: message };
    // A prompt that was written for another harness may have asked for the whole reply.
    const whole = parseObject(unfenced(message));
    const isMember = (name: string) => name === "say" || Object.hasOwn(this.#members ?? {}, name);
    if (whole && "say" in whole && Object.keys(whole).every(isMember))
      return { reply: this.#replyOf({ ...added, ...whole }) };
    return { reply: this.#replyOf({ ...added, say: isSilence(message) ? null : message }) };
  }

  #replyOf(given: Members): Members {
    const emptyOf = (schema: unknown) => (isObject(schema) && schema.type === "array" ? [] : null);
    const empty = Object.entries(this.#members ?? {}).map(([name, schema]) => [name, emptyOf(schema)]);
    return { say: null, ...Object.fromEntries(empty), ...given };
  }
}

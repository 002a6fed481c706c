import type { Message, Outgoing, Receipt } from "../queue/message.ts";
import type { Setback } from "../queue/states.ts";
import { Failure } from "../system/failure.ts";
import type { Window } from "../system/time.ts";

export const MAX_BATCH = 1000;

export type SendResult = { receipt: Receipt } | { receipt?: undefined; setback: Setback };

/** Where a stream puts what it receives. */
export interface Inbox {
  /** The stream's first start. */
  since: number;
  /** That of the last admitted message; empty at first. */
  cursor: string;
  /** Resolves once the message is committed, which may take long. Only then may the provider be told. */
  admit(message: Message): Promise<void>;
  /** Reports input that was no message. The stream goes on. */
  reject(reason: string): void;
}

/** A place where people write and read. It has the methods that its settings allow. */
export interface Channel {
  send?: {
    /** Whether sending one id twice shows the message once. */
    idempotent: boolean;
    /** The longest that one send takes, in seconds. */
    timeout: number;
    /** Never rejects. */
    deliver(id: string, message: Outgoing, signal: AbortSignal): Promise<SendResult>;
  };
  /** Every message of the window, or a rejection. */
  read?(window: Window, signal: AbortSignal): Promise<Message[]>;
  /** Runs until `signal` aborts, or rejects with why it ended. Nothing of it is left running afterwards. */
  stream?(inbox: Inbox, signal: AbortSignal): Promise<void>;
}

/** A window holds more than one read may carry, so a shorter one may work. */
export class WindowTooFull extends Failure {}

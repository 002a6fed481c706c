import {
  type AnyMessage,
  type ClientContext,
  client,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
} from "@agentclientprotocol/sdk";
import { describe } from "../../../system/failure.ts";
import { isObject } from "../../../system/json.ts";
import type { LiveCommand, SessionLink } from "../../driver.ts";
import type { HarnessError } from "../../outage.ts";

const AUTH_REQUIRED = -32_000;

/** The SDK complains on our standard error of an update that it does not know, and agents add their own. */
const UPDATES: unknown[] = [
  "agent_message_chunk",
  "agent_thought_chunk",
  "tool_call",
  "tool_call_update",
  "usage_update",
];

export interface Listener {
  /** Of lines that are no part of the protocol. */
  asksToSignIn(lines: string): boolean;
  onUpdate(notification: SessionNotification): void;
  /** `gone` aborts when the agent takes its request back. */
  onPermission(request: RequestPermissionRequest, gone: AbortSignal): Promise<RequestPermissionResponse>;
}

/** Starts the agent. It is offered no files and no terminal, and a request for one is answered as unknown. */
export async function connect(link: SessionLink, command: LiveCommand, listener: Listener): Promise<ClientContext> {
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const writer = incoming.writable.getWriter();
  const onNoise = (lines: string) => {
    if (listener.asksToSignIn(lines)) connection.close(RequestError.authRequired(undefined, "it asks to sign in"));
  };
  const send = await link.start({ ...command, onNoise }, (frame) => {
    if (isWanted(frame)) writer.write(frame as AnyMessage).catch(() => {});
  });
  const connection = client({ name: "brainframe" })
    .onNotification("session/update", ({ params }) => listener.onUpdate(params))
    .onRequest("session/request_permission", ({ params, signal }) => listener.onPermission(params, signal))
    .connect({ readable: incoming.readable, writable: new WritableStream({ write: send }) });
  return connection.agent;
}

/** A program may also log in JSON. */
function isWanted({ jsonrpc, method, id, params }: Record<string, unknown>): boolean {
  if (jsonrpc !== "2.0" || (method === undefined && id === undefined)) return false;
  if (method !== "session/update") return true;
  return isObject(params) && isObject(params.update) && UPDATES.includes(params.update.sessionUpdate);
}

/** What an agent said when it turned a request down. Gemini CLI gives its model's HTTP status as the code. */
export function errorOf(error: unknown): HarnessError {
  if (!(error instanceof RequestError)) return { words: describe(error) };
  const { code, message, data } = error;
  const details = isObject(data) ? data.details : data;
  const words = typeof details === "string" && !message.includes(details) ? `${message}: ${details}` : message;
  if (code === AUTH_REQUIRED) return { status: 401, words };
  // It also gives 500 for whatever has no status, so that counts only in the API's own answer.
  const isStatus = code >= 400 && code < 600 && (code !== 500 || /"code": ?500\b/.test(words));
  return isStatus ? { status: code, words } : { words };
}

import type { LiveEvent } from "../../live.ts";
import { refresh } from "./replies.ts";
import { addressOf, request, Unreachable, WrongToken } from "./request.ts";
import { sharedValue } from "./shared-value.ts";

// A WebSocket, since a browser allows a site only six open requests, and each tab would hold one.

const TRY_AGAIN = 1000;

export const connection = sharedValue<"connected" | "unreachable" | "wrong token">("connected");

type Listener = (event: LiveEvent) => void;
const listeners = new Set<Listener>();

/** Returns the function that stops listening. */
export function onLiveEvent(listener: Listener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function stayConnected(): void {
  connect();
  // Files change without an event, such as a rule that was edited elsewhere.
  addEventListener("focus", refresh);
}

function connect(): void {
  const socket = new WebSocket(location.origin.replace("http", "ws") + addressOf("live"));
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => findOutWhy().finally(() => setTimeout(connect, TRY_AGAIN));
}

function receive(event: LiveEvent): void {
  if (event.type === "hello") connection.set("connected");
  if (event.type === "hello" || event.type === "change") void refresh();
  for (const listener of listeners) listener(event);
}

/** A socket does not say why it closed. Behind a tunnel that passes none, this keeps the page up to date. */
async function findOutWhy(): Promise<void> {
  const error = await request("overview").catch((thrown) => thrown);
  if (error instanceof Unreachable) connection.set("unreachable");
  else if (error instanceof WrongToken) connection.set("wrong token");
  else receive({ type: "hello" });
}

import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";
import { describe, Failure } from "../system/failure.ts";
import { jsonLine } from "../system/json.ts";
import { parseShape } from "../system/shape.ts";

// How a running harness reaches back to the process that started it: a socket in a private folder, named by
// BF_BRIDGE. A connection carries one JSON line each way.

export const choiceSchema = z.object({
  question: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .describe("It must make sense to someone who has not followed your work."),
  choices: z
    .array(z.string().trim().min(1).max(200))
    .max(8)
    .default([])
    .describe("Short answers to pick from. The owner may also answer in their own words."),
});

const requestSchema = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("hook"), payload: z.unknown() }),
    z.object({ kind: z.literal("offer") }),
    z.object({ kind: z.literal("view"), withFiles: z.boolean() }),
    z.object({ kind: z.literal("read"), name: z.string(), input: z.unknown().optional() }),
    z.object({ kind: z.literal("host-bash"), command: z.string() }),
    z.object({ kind: z.literal("tool"), name: z.string(), input: z.unknown().optional() }),
    choiceSchema.extend({ kind: z.literal("ask") }),
    z.object({ kind: z.literal("spawn"), agent: z.string(), message: z.string() }),
  ]),
);

const responseSchema = z.object({ value: z.unknown().optional(), fault: z.string().optional() });

export type BridgeRequest = z.output<typeof requestSchema>;

/** `signal` aborts when the asker has gone. */
type Answerer = (request: BridgeRequest, signal: AbortSignal) => Promise<unknown>;

export const socketIn = (folder: string) => join(folder, "bridge");

/** Each resolves once all that was asked has ended. */
export interface Bridge {
  /** Cuts off those who are asking now. */
  hangUp(): Promise<void>;
  close(): Promise<void>;
}

export async function openBridge(folder: string, answer: Answerer): Promise<Bridge> {
  const open = new Map<Socket, Promise<void>>();
  const server = createServer((socket) => {
    open.set(
      socket,
      serve(socket, answer).finally(() => open.delete(socket)),
    );
  });
  // Its harness holds this process open for as long as that is wanted.
  await once(server.listen(socketIn(folder)).unref(), "listening");
  async function hangUp() {
    for (const socket of open.keys()) socket.destroy();
    await Promise.all(open.values());
  }
  function close() {
    server.close();
    return hangUp();
  }
  return { hangUp, close };
}

async function serve(socket: Socket, answer: Answerer): Promise<void> {
  const gone = new AbortController();
  socket.on("error", () => {}).on("close", () => gone.abort());
  try {
    const request = parseShape(requestSchema, await firstLine(socket));
    if (request.fault !== undefined) throw new Failure(`the request is ${request.fault}`);
    socket.end(jsonLine({ value: await answer(request.value, gone.signal) }));
  } catch (error) {
    socket.end(jsonLine({ fault: describe(error) }));
  }
}

/** Asks the process that runs the current turn. Throws a Failure unless it answers. */
export async function askBridge(request: BridgeRequest, signal?: AbortSignal): Promise<unknown> {
  const socket = connect({ path: process.env.BF_BRIDGE ?? "", signal });
  socket.write(jsonLine(request));
  const response = parseShape(responseSchema, await firstLine(socket).finally(() => socket.destroy()));
  if (response.fault !== undefined) throw new Failure(response.fault);
  const { value, fault } = response.value;
  if (fault !== undefined) throw new Failure(fault);
  return value;
}

function firstLine(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Failure("the run that this belongs to has ended"));
    socket.on("error", fail).on("close", fail);
    createInterface({ input: socket }).on("error", fail).once("line", resolve);
  });
}

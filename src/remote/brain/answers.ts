import fs from "node:fs";
import type { TurnClient, TurnSpec } from "../../harnesses/harness.ts";
import type { Machine } from "../../harnesses/launcher.ts";
import type { SessionState } from "../../queue/sessions.ts";
import { mayNameAttachment } from "../../records/view.ts";
import { Failure } from "../../system/failure.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import type { OpenedFile } from "../../system/opened-file.ts";
import { MIB } from "../../system/text.ts";
import type { Caller, Handlers } from "../link.ts";
import { type BrainMethods, CHUNK_BYTES, type WorkerMethods } from "../protocol.ts";

/** The machine that the brain is on. */
export type BrainSide = Omit<Machine, "config">;

interface Setting {
  brain: BrainSide;
  spec: TurnSpec;
  client: TurnClient;
  /** The only files that the worker may fetch. */
  sources: string[];
  callWorker: Caller<WorkerMethods>;
  onSession(session: SessionState | undefined): void;
}

/** Serves a worker's calls from the turn's client. A worker gets what that turn would get here, and no more. */
export function answersFor(setting: Setting): Omit<Handlers<BrainMethods>, "ended"> {
  const { brain, spec, client, sources, callWorker, onSession } = setting;
  return {
    before: (call) => required(client.toolHooks).before(call),
    after: (result) => required(client.toolHooks).after(result),
    pass: (call, gone) => required(client.owner).pass(call, gone),
    ask({ request, session }, gone) {
      onSession(session);
      return required(client.owner).ask(request, gone);
    },
    tool({ name, input, opener, session }, gone) {
      onSession(session);
      return required(client.abilityTools).call(name, input, gone, (path) => openOnWorker(callWorker, opener, path));
    },
    read: (request, gone) => readInChild(setting, request, gone),
    spawn({ agent, message }, gone) {
      const subAgent = spec.agent.agents?.find(({ name }) => name === agent);
      return required(client.spawn)(required(subAgent), message, gone);
    },
    fetch: ({ index, offset }) => chunkOf(required(sources[index]), offset),
    event: (event) => client.onEvent?.(event),
    checked: (finding) => (finding === "setAside" ? brain.onSetAside : brain.onUnchecked)?.(spec.agent.name),
  };
}

function required<Part>(part: Part | undefined): Part {
  if (part === undefined) throw new Failure("this turn cannot ask for that");
  return part;
}

async function chunkOf(file: string, offset: number): Promise<string> {
  const chunks = await fs.createReadStream(file, { start: offset, end: offset + CHUNK_BYTES - 1 }).toArray();
  return Buffer.concat(chunks).toString("base64");
}

async function openOnWorker(call: Caller<WorkerMethods>, opener: string, given: string): Promise<OpenedFile> {
  const { handle, path, size } = await call("open", { opener, path: given });
  async function* read() {
    let received = 0;
    for (let chunk = await call("readOn", handle); chunk !== null; chunk = await call("readOn", handle)) {
      const bytes = Buffer.from(chunk, "base64");
      received += bytes.length;
      if (received > size) throw new Failure(`${path} is larger than its worker said`);
      yield bytes;
    }
  }
  return { path, size, read, close: () => call("close", handle).catch(() => {}) };
}

/** In a child, as for a local turn, so that watch never holds the search index. */
async function readInChild({ brain, spec, client }: Setting, request: { input: unknown }, gone: AbortSignal) {
  const { name, timeout } = spec.agent;
  const view = client.view?.(mayNameAttachment(JSON.stringify(request))) ?? "everything";
  const command = { argv: [nodePath(), bfScript, "read-for-worker"], stdin: JSON.stringify({ ...request, view }) };
  const usual = { program: name, log: name, state: name, window: spec.window, timeout, maxBytes: 32 * MIB };
  const exit = await brain.processes.run({ ...usual, ...command, isLiteral: true }, gone);
  if (exit.error) throw new Failure(`the brain could not be read: the command ${exit.error}`);
  return Object(JSON.parse(exit.stdout.toString()));
}

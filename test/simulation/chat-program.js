// The host of programs/chat, by the protocol of src/programs/protocol.ts. Its hooks judge a text by a word in it.
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";

/** The guards reject a text that holds this. */
export const FORBIDDEN = "forbidden";
/** `stop.done` asks again after an answer that holds this. */
export const INCOMPLETE = "incomplete";

const FRAME_START = "\x1e";

export class ChatProgram {
  /** The answers that reached a hook, that `stop.done` sent back, and that the guard let through. */
  seen = new Set();
  sentBack = new Set();
  allowed = new Set();
  #world;
  #agent;

  constructor(world) {
    this.#world = world;
    this.#agent = {
      name: "chat.helper",
      promptText: "Help.",
      ...(world.isLive ? { harness: "claude", live: true } : { command: ["harness"], reply: { path: "" } }),
      idempotent: world.dice.chance(0.4),
      learn: false,
      timeout: 600,
      max_bytes: 65_536,
      maxTurns: 3,
    };
  }

  #hooks = {
    "guard.onInput": (text) => (text.includes(FORBIDDEN) ? { decision: "reject", value: "Not that." } : undefined),
    "guard.onOutput": (text) => {
      if (text.includes(FORBIDDEN)) return { decision: "reject", value: "Withheld." };
      this.allowed.add(text);
    },
    "stop.done": (text) => {
      if (!text.includes(INCOMPLETE)) return undefined;
      this.sentBack.add(text);
      return { decision: "askAgain", value: "Go on." };
    },
  };

  #answer({ kind, point, value }) {
    if (kind === "hooks") return Object.keys(this.#hooks);
    if (kind === "main") return { agents: [this.#agent], hasHandle: true, hasMain: false };
    if (kind === "handle") return { agent: this.#agent };
    return this.#hooks[point](value);
  }

  /** Gives a `Child`. Once its parent has crashed, nothing is heard of it. */
  startHost() {
    const { machine } = this.#world;
    const host = { stdin: new PassThrough(), stdout: new PassThrough(), isRunning: true, holdOpen() {} };
    host.hasExited = () => !host.isRunning;
    host.ended = new Promise((resolve) => {
      host.stop = (reason) => {
        if (host.isRunning && !machine.isDead) resolve({ code: "stopped", reason });
        host.isRunning = false;
      };
    });
    createInterface({ input: host.stdin }).on("line", (line) => this.#serve(host, JSON.parse(line)));
    return host;
  }

  async #serve(host, request) {
    const world = this.#world;
    if (world.machine.isDead) return;
    if (request.kind === "hook") this.seen.add(request.value);
    if (world.goesWrong(0.15)) await world.machine.clock.sleep(world.dice.upTo(2000));
    if (!world.machine.survives() || !host.isRunning) return;
    if (world.goesWrong(0.02)) return host.stop("exited with status 1");
    const hangs = world.goesWrong(0.005);
    if (hangs) return;
    const outcome = world.goesWrong(request.kind === "hook" ? 0.1 : 0.03)
      ? { fault: "the program threw" }
      : { value: this.#answer(request) };
    host.stdout.write(`${FRAME_START}${JSON.stringify({ id: request.id, ...outcome })}\n`);
  }
}

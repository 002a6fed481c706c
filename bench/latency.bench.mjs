// From an adapter's write of a message to the harness's first instruction, under `bf watch`.
// In the baseline the adapter starts the same harness itself. Both ends read the machine's monotonic clock.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchBrain, whileWatching } from "./support/brain.mjs";
import { fillQueue } from "./support/filled-queue.mjs";
import { openPipe } from "./support/pipe.mjs";
import { atPercentile, sampleInTurn } from "./support/timing.mjs";

const count = 400;
const WAITING = 9990;
const harness = ["sh", "-c", "echo > started; cat > /dev/null; echo Nothing today."];
const adapter = [process.execPath, join(import.meta.dirname, "support/cued-adapter.mjs"), ...harness];
const send = ["sh", "-c", `cat > /dev/null; printf '{"id":"sent-%s","conversation":"home"}' $$`];

export default async function latency() {
  const empty = await whileTiming(latencyBrain(), ({ message, bareSpawn }) =>
    sampleInTurn({ figure: message, baseline: bareSpawn, count }),
  );
  const full = await whileTiming(latencyBrain(), (beside) =>
    whileTiming(filledBrain(), ({ message }) => sampleInTurn({ figure: message, baseline: beside.message, count })),
  );
  const filled = atPercentile(full, 50);
  return [
    {
      label: `message to harness start, p50 of ${count} (baseline: bare spawn)`,
      ...atPercentile(empty, 50),
      target: 20,
    },
    { label: `message to harness start, p99 of ${count}`, ...atPercentile(empty, 99), target: 60 },
    {
      label: "p50 with a full queue (baseline: an empty one)",
      ...filled,
      target: Number((1.5 * filled.baseline).toFixed(1)),
    },
  ];
}

function latencyBrain() {
  const inputs = [{ channel: { name: "chat", mode: "stream" } }];
  const personal = { prompt: "prompt.md", command: harness, keep: 100, inputs };
  const earlier = { prompt: "prompt.md", command: ["cat"] };
  return scratchBrain(
    {
      channels: { chat: { stream: { command: adapter }, send: { command: send } } },
      assistants: { personal, earlier },
    },
    { "prompt.md": "Context: {{context}}\nMessage: {{input}}\n" },
  );
}

/** Jobs that could run would be ahead of the message, so they wait out a backoff. A full queue would refuse it. */
function filledBrain() {
  const brain = latencyBrain();
  fillQueue(brain, { assistant: "earlier", finished: 100_000, waiting: WAITING, due: Date.now() + 3_600_000 });
  return brain;
}

/** Gives `measure` two timers for a running watch: of a message, and of a bare spawn. */
function whileTiming(brain, measure) {
  const [cues, began, started] = ["cues", "began", "started"].map((name) => createPipe(join(brain.root, name)));

  async function timeCue(cue) {
    cues.write(cue);
    await started.nextLine();
    const end = process.hrtime.bigint();
    return Number(end - BigInt(await began.nextLine())) / 1e6;
  }

  return whileWatching(brain, (nextEvent) => {
    // Each message is answered and delivered before the next, as in a conversation.
    const message = async () => {
      const [elapsed] = await Promise.all([timeCue("stream"), nextEvent({ event: "delivery", state: "delivered" })]);
      return elapsed;
    };
    return measure({ message, bareSpawn: () => timeCue("spawn") });
  });
}

function createPipe(path) {
  execFileSync("mkfifo", [path]);
  return openPipe(path);
}

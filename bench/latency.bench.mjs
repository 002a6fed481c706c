// From an adapter's write of a message to the harness's first instruction, under `bf watch`.
// In the baseline the adapter starts the same harness itself. Both ends read the machine's monotonic clock.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchBrain, whileWatching } from "./support/brain.mjs";
import { openPipe } from "./support/pipe.mjs";
import { atPercentile, sampleInTurn } from "./support/timing.mjs";

const count = 400;
const harness = ["sh", "-c", "echo > started; cat > /dev/null; echo Nothing today."];
const adapter = [process.execPath, join(import.meta.dirname, "support/cued-adapter.mjs"), ...harness];
const send = ["sh", "-c", `cat > /dev/null; printf '{"id":"sent-%s","conversation":"home"}' $$`];

export default async function latency() {
  const inputs = [{ channel: { name: "chat", mode: "stream" } }];
  const brain = scratchBrain(
    {
      channels: { chat: { stream: { command: adapter }, send: { command: send } } },
      assistants: { personal: { prompt: "prompt.md", command: harness, keep: 100, inputs } },
    },
    { "prompt.md": "Context: {{context}}\nMessage: {{input}}\n" },
  );
  const [cues, began, started] = ["cues", "began", "started"].map((name) => createPipe(join(brain.root, name)));

  async function timeCue(cue) {
    cues.write(cue);
    await started.nextLine();
    const end = process.hrtime.bigint();
    return Number(end - BigInt(await began.nextLine())) / 1e6;
  }

  const samples = await whileWatching(brain, (nextEvent) => {
    // Each message is answered and delivered before the next, as in a conversation.
    const figure = async () => {
      const [elapsed] = await Promise.all([timeCue("stream"), nextEvent({ event: "delivery", state: "delivered" })]);
      return elapsed;
    };
    return sampleInTurn({ figure, baseline: () => timeCue("spawn"), count });
  });
  return [
    {
      label: `message to harness start, p50 of ${count} (baseline: bare spawn)`,
      ...atPercentile(samples, 50),
      target: 20,
    },
    { label: `message to harness start, p99 of ${count}`, ...atPercentile(samples, 99), target: 60 },
  ];
}

function createPipe(path) {
  execFileSync("mkfifo", [path]);
  return openPipe(path);
}

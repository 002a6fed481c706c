// What routing and hooks add to a warm turn under `bf watch`, and how a program's memory grows as its calls fan out.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchBrain, whileWatching } from "./support/brain.mjs";
import { openPipe } from "./support/pipe.mjs";
import { atPercentile, measureOnce, sampleInTurn } from "./support/timing.mjs";

const count = 100;
const harness = ["sh", "-c", "cat > /dev/null; echo Nothing today."];
const send = ["sh", "-c", `cat > /dev/null; printf '{"id":"sent-%s","conversation":"home"}' $$`];
const prompt = "Context: {{context}}\nMessage: {{input}}\n";
const declaration = `import { agent } from "brainframe";
  const personal = agent("personal", ${JSON.stringify({ prompt, command: harness })});`;

// The tool hooks are left out, since they need a real harness.
const hooks = {
  "programs/chat/hooks/guard.ts": "export const onInput = (t, text) => text, onOutput = (t, text) => text;",
  "programs/chat/hooks/memory.ts": "export const keep = (t, history) => history;",
  "programs/chat/hooks/context.ts": "export const build = (t) => ({ system: t.system });",
  "programs/chat/hooks/model.ts": 'export const choose = () => "small";',
  "programs/chat/hooks/stop.ts": "export const done = (t) => t.done();",
};

export default async function programs() {
  return [...(await warmTurn()), ...fanOut()];
}

async function warmTurn() {
  const channel = (pipe) => ({ stream: { command: ["cat", pipe] }, send: { command: send } });
  const brain = scratchBrain(
    {
      channels: { routed: channel("routed"), plain: channel("plain") },
      chat: { inputs: [{ channel: { name: "routed" } }] },
      assistants: { personal: { prompt: "prompt.md", command: harness, inputs: [{ channel: { name: "plain" } }] } },
    },
    { "prompt.md": prompt, "programs/chat/main.ts": `${declaration} export const handle = () => personal;`, ...hooks },
  );
  const [routed, plain] = ["routed", "plain"].map((name) => {
    execFileSync("mkfifo", [join(brain.root, name)]);
    return openPipe(join(brain.root, name));
  });

  let sent = 0;
  const samples = await whileWatching(brain, (nextEvent) => {
    async function timeTurn(pipe) {
      const message = { id: `m${++sent}`, sender: "owner", conversation: "home", time: new Date(), text: "Any news?" };
      const start = performance.now();
      pipe.write(JSON.stringify(message));
      await nextEvent({ event: "job", state: "done" });
      const elapsed = performance.now() - start;
      await nextEvent({ event: "delivery", state: "delivered" });
      return elapsed;
    }
    return sampleInTurn({ figure: () => timeTurn(routed), baseline: () => timeTurn(plain), count });
  });
  const { figure, baseline } = atPercentile(samples, 50);
  return [
    { label: `a turn with routing and six hooks, p50 of ${count} (baseline: an assistant's)`, figure, baseline },
    { label: "what they add", figure: figure - baseline, target: 15 },
  ];
}

function fanOut() {
  const [few, many] = [50, 500].map(measureCalls);
  return [
    { label: "500 calls at once", figure: many.seconds, unit: "s" },
    {
      label: "their peak memory (baseline: 50 calls)",
      figure: many.mebibytes,
      baseline: few.mebibytes,
      target: Math.round(few.mebibytes * 1.25),
      unit: "MiB",
    },
  ];
}

function measureCalls(calls) {
  const main = `${declaration}
    export const main = () => Promise.all(Array.from({ length: ${calls} }, () => personal("Any news?", { wait: true })));`;
  return measureOnce(scratchBrain({}, { "programs/many/main.ts": main }), ["program", "run", "many"]);
}

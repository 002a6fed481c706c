import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RuntimeEvent } from "../../runtime/events.ts";
import { EVERYTHING } from "../../runtime/selection.ts";
import { Watch } from "../../runtime/watch/watch.ts";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { packageRoot } from "../../system/installation.ts";
import { expand } from "../../system/text.ts";
import { stopOnSignals } from "../context.ts";
import { say } from "../output.ts";

const INTRODUCTION = `Brainframe demo
A scratch brain, a script channel and a stand-in harness: no model is called, and nothing leaves this machine.
The queue and the dispatcher are the real ones.
`;

const NEXT_STEPS = `To start for real, with the agent CLI that you already have:

  bf init ~/brain && cd ~/brain
  echo 'What can you do?' | bf run assistant --stdin
  bf watch

In a checkout of Brainframe, npm link puts bf on your PATH.`;

const MESSAGES = [
  "What needs my attention today?",
  "Please drop the emoji.",
  "Again, no emoji in answers.",
  "I really do not want emoji.",
  "And what about tomorrow?",
];

export async function demo() {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-demo-")));
  try {
    say(INTRODUCTION);
    await play(createScratchBrain(scratch), [...MESSAGES]);
    say(NEXT_STEPS);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function createScratchBrain(scratch: string) {
  const brain = { root: join(scratch, "brain"), stateDir: join(scratch, "state") };
  fs.cpSync(join(packageRoot, "templates", "demo"), brain.root, { recursive: true });
  fs.mkdirSync(brain.stateDir);
  const file = join(brain.root, "bf.yaml");
  fs.writeFileSync(file, expand(fs.readFileSync(file, "utf8"), { node: JSON.stringify(process.execPath) }));
  return brain;
}

/** Writes each message to the channel once the one before has its answer, and narrates what watch reports. */
async function play(brain: { root: string; stateDir: string }, messages: string[]): Promise<void> {
  const finished = new AbortController();
  const step = (label: string, text: string) => say(`  ${label.padEnd(14)}${text}`);
  let trouble: string | undefined;
  let answers = 0;

  function writeNext() {
    const text = messages.shift();
    if (text === undefined) return finished.abort();
    step("you write", text);
    fs.appendFileSync(join(brain.root, "inbox.txt"), `${text}\n`);
  }

  function report(event: RuntimeEvent) {
    if (event.event === "ready") writeNext();
    for (const [label, text] of narrate(event, answers === 0)) step(label, text);
    if (event.event === "delivery" && event.state === "delivered") {
      step("delivered", `${readIfPresent(join(brain.root, "outbox.txt"))}\n`);
      answers++;
      writeNext();
    }
    trouble ??= troubleIn(event);
    if (trouble) finished.abort();
  }

  const stopping = AbortSignal.any([finished.signal, stopOnSignals()]);
  await new Watch({ brain, report, stopping }, EVERYTHING).run();
  if (trouble) throw new Failure(`the demo failed: ${trouble}`);
}

/** The queue's steps are told for the first message only. */
function narrate(event: RuntimeEvent, isFirst: boolean): [label: string, text: string][] {
  if (event.event === "dream") {
    return event.new_unconfirmed.map((id) => [
      "learned",
      `three corrections became the rule Brain/preferences/${id}.md`,
    ]);
  }
  if (!isFirst) return [];
  if (event.event === "admitted") return [["acknowledged", `job ${event.job.slice(0, 8)} is safe in the queue`]];
  if (event.event !== "job" || event.state !== "done") return [];
  return [
    ["answered", "by the stand-in harness"],
    ["recorded", `as ${event.record}`],
  ];
}

function troubleIn(event: RuntimeEvent): string | undefined {
  if (event.event === "problem") return event.message;
  return "error" in event ? (event.error ?? undefined) : undefined;
}

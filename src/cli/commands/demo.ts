import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createScratchBrain } from "../demo/scratch-brain.ts";
import { tour } from "../demo/tour.ts";
import { say } from "../output.ts";
import { stopOnSignals } from "../signals.ts";

const INTRODUCTION = `Brainframe demo
A script takes the model's place, so this is free, and nothing leaves this
machine. The rest is the real thing, in a folder that is removed afterwards.
`;

const NEXT_STEPS = `To start for real, with the agent CLI that you already have:

  bf init ~/brain

In a checkout of Brainframe, npm link puts bf on your PATH.`;

export async function demo({ web = process.stdout.isTTY }: { web?: boolean }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-demo-")));
  const stopping = stopOnSignals();
  try {
    say(INTRODUCTION);
    const brain = createScratchBrain(scratch);
    await tour(brain, stopping);
    if (web && !stopping.aborted) await (await import("../demo/console.ts")).serveDemoConsole(brain, stopping);
    say(NEXT_STEPS);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

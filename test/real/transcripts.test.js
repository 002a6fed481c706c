// Checks that the real CLIs still end as their transcripts do. RECORD_TRANSCRIPTS=1 writes the transcripts anew.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRANSCRIPTS, transcriptFile } from "../runs/recorded-output.js";
import { install } from "../support/one-assistant.js";
import { contractTurns } from "./support/anthropic.js";
import { connectCodex } from "./support/codex.js";
import { drivenBrain, said } from "./support/driver-contract.js";
import { connectPi } from "./support/pi.js";
import { turn as responses } from "./support/responses.js";

const anthropic = contractTurns("bash");

const MOCKS = {
  codex: {
    connect: connectCodex,
    answer: responses.structured(said("Hello.")),
    call: responses.freeform("exec", 'text(await tools.exec_command({ cmd: "echo hi" }))'),
    outage: responses.error(401, "Incorrect API key provided"),
  },
  pi: {
    connect: connectPi,
    answer: anthropic.reply(said("Hello.")),
    call: anthropic.shell("echo hi"),
    outage: anthropic.error(401, "invalid x-api-key"),
  },
};

function recordOutput(brain, harness) {
  const real = join(brain.bin, `${harness}-real`);
  fs.renameSync(join(brain.bin, harness), real);
  const script = `[ "$1" = app-server ] && exec '${real}' "$@"
    '${real}' "$@" > "$BF_BRAIN/stdout"
    code=$?
    echo $code > "$BF_BRAIN/code"
    cat "$BF_BRAIN/stdout"
    exit $code`;
  install(brain, harness, script);
}

test.each(TRANSCRIPTS)("$harness: $steps", async (transcript) => {
  const { harness, steps, state } = transcript;
  const mock = MOCKS[harness];
  const script = steps.map((step) => mock[step]);
  const { brain, model, ask } = await drivenBrain({ harness, ...mock }, { script, options: { tools: ["Bash"] } });
  recordOutput(brain, harness);

  expect(await ask()).toMatchObject({ state });

  if (!process.env.RECORD_TRANSCRIPTS) return;
  const stdout = brain.read("stdout").replaceAll(brain.scratch, "").replaceAll(model.url, "http://127.0.0.1");
  const recorded = { code: Number(brain.read("code")), lines: stdout.split("\n") };
  fs.writeFileSync(transcriptFile(transcript), `${JSON.stringify(recorded, null, 2)}\n`);
});

import { join } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import type { Config } from "../../config/schema.ts";
import { runTranscriber } from "../../runtime/speech/transcribe.ts";
import { packageRoot } from "../../system/installation.ts";
import { findPdftotext } from "../../system/pdf.ts";
import { systemProcesses } from "../../system/processes.ts";
import { shorten } from "../../system/text.ts";
import { failed, ok, type Result, skipped } from "./check.ts";

/** "Hello world" in Opus, as a phone records it. */
const SAMPLE = join(packageRoot, "templates/transcribe/hello.ogg");

/** Only a run shows that a transcriber reads a voice note, since one that cannot may still exit with 0. */
export async function checkTranscribers(brain: Brain, config: Config, agents: Agent[], signal: AbortSignal) {
  const all = [config, ...agents].flatMap(({ transcribe }) => transcribe || []);
  const distinct = new Map(all.map((settings) => [JSON.stringify(settings.command), settings]));
  const runtime = { config: () => config, processes: systemProcesses(brain) };
  const results: Result[] = [];
  for (const settings of distinct.values()) {
    const run = { settings, file: SAMPLE, agent: "doctor", window: { start: Date.now(), end: Date.now() } };
    const { words, error } = await runTranscriber({ ...runtime, brain }, run, signal);
    const name = settings.command.join(" ");
    results.push(words ? ok(`${name} heard "${shorten(words, 60)}" in a sample`) : failed(`${name} ${error}`));
  }
  return results.length > 0
    ? results
    : [skipped("they are not understood until bf.yaml has transcribe; see docs/media.md")];
}

export function checkPdfReader(): Result {
  if (findPdftotext()) return ok("pdftotext is installed");
  return skipped("without pdftotext, only Claude Code can read a PDF that you send; install poppler-utils or poppler");
}

import { findBrainRoot } from "../../config/brain.ts";
import { loadConfig } from "../../config/load.ts";
import { openBrain } from "../../config/state-folder.ts";
import type { RuntimeEvent } from "../../runtime/events.ts";
import { watch as keepRunning } from "../../runtime/watch.ts";
import { type SelectorOptions, selectionOf, stopOnSignals } from "../context.ts";
import { describeEvent } from "../event-lines.ts";
import { complain, isForPeople, localTime, printJson, say } from "../output.ts";

export async function watch(options: SelectorOptions) {
  const root = findBrainRoot(options.brain);
  const config = loadConfig(root);
  const report = isForPeople(options) ? reportInWords : reportAsJson;
  const stopping = stopOnSignals({ termIsNormal: true });
  await keepRunning({ brain: openBrain(root), config: () => config, report, stopping }, selectionOf(options));
}

function reportAsJson(event: RuntimeEvent): void {
  if (event.event === "problem") complain(event.message);
  printJson(event);
}

function reportInWords(event: RuntimeEvent): void {
  const words = describeEvent(event);
  if (words) say(`${localTime(Date.now())}  ${words}`);
}

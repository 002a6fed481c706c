import { findBrainRoot } from "../../config/brain.ts";
import { openBrain } from "../../config/state-folder.ts";
import type { RuntimeEvent } from "../../runtime/events.ts";
import { Watch } from "../../runtime/watch.ts";
import { type SelectorOptions, selectionOf, stopOnSignals } from "../context.ts";
import { describeEvent } from "../event-lines.ts";
import { complain, isForPeople, localTime, printJson, say } from "../output.ts";

export async function watch(options: SelectorOptions) {
  const brain = openBrain(findBrainRoot(options.brain));
  const report = isForPeople(options) ? reportInWords : reportAsJson;
  const stopping = stopOnSignals({ termIsNormal: true });
  await new Watch({ brain, report, stopping }, selectionOf(options)).run();
}

function reportAsJson(event: RuntimeEvent): void {
  if (event.event === "problem") complain(event.message);
  printJson(event);
}

function reportInWords(event: RuntimeEvent): void {
  const words = describeEvent(event);
  if (words) say(`${localTime(Date.now())}  ${words}`);
}

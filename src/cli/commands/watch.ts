import { findBrainRoot } from "../../config/brain.ts";
import { serviceVariables } from "../../config/service-secrets.ts";
import type { RuntimeEvent } from "../../runtime/jobs/events.ts";
import { Watch } from "../../runtime/service/watch.ts";
import { withSmallHeap } from "../../system/heap.ts";
import { openUnattended, type SelectorOptions, selectionOf } from "../context.ts";
import { describeEvent } from "../event-lines.ts";
import { localTime, printError, printJson, say } from "../output.ts";
import { restartingOnUpgrade } from "../restart.ts";
import { stopOnSignals } from "../signals.ts";

type Options = SelectorOptions & { plain?: boolean; web?: number };

interface Display {
  report(event: RuntimeEvent): void;
  close?(): void;
}

export async function watch(options: Options) {
  Object.assign(process.env, serviceVariables("shared"));
  const brain = openUnattended(findBrainRoot(options.brain));
  const stopping = stopOnSignals({ termIsNormal: true });
  const watch: Watch = new Watch({ brain, stopping, report }, selectionOf(options));
  const display = await openDisplay(watch, options);
  const web = options.web === undefined ? undefined : await openConsole(watch, options.web);
  function report(event: RuntimeEvent) {
    display.report(event);
    web?.report(event);
  }
  function close() {
    web?.close();
    display.close?.();
  }
  await restartingOnUpgrade(watch, () => run(watch).finally(close));
}

/** With workers it may carry hundreds of turns at once. */
async function run(watch: Watch): Promise<void> {
  return watch.runtime.config().engine ? withSmallHeap(() => watch.run()) : watch.run();
}

async function openDisplay(watch: Watch, options: Options): Promise<Display> {
  if (options.json) return { report: reportAsJson };
  if (options.plain) return { report: reportInWords };
  if (!process.stdout.isTTY) return { report: reportAsJson };
  if (!process.stdin.isTTY || process.env.TERM === "dumb") return { report: reportInWords };
  const { Dashboard } = await import("../dashboard/dashboard.ts");
  return new Dashboard(watch);
}

async function openConsole({ runtime }: Watch, port: number) {
  const { WebConsole } = await import("../../console/server.ts");
  return new WebConsole(runtime, port);
}

function reportAsJson(event: RuntimeEvent): void {
  if (event.event === "problem") printError(event.message);
  printJson(event);
}

function reportInWords(event: RuntimeEvent): void {
  const words = describeEvent(event);
  if (words) say(`${localTime(Date.now())}  ${words}`);
}

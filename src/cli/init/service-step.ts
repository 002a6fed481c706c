import type { Brain } from "../../config/brain.ts";
import { openBrain } from "../../config/state-folder.ts";
import { loadWatchStatus } from "../../runtime/reports/watch-status.ts";
import { waitUntil } from "../../system/clock.ts";
import { systemProcesses } from "../../system/processes.ts";
import { SECOND } from "../../system/time.ts";
import { askYesOrNo } from "../ask.ts";
import { installService, kinds } from "../commands/service.ts";
import { tell } from "../setup/messages.ts";
import { errorInWords, heading } from "./screen.ts";

const START_TIME = 10 * SECOND;

/** Gives the command that would keep the assistant running, unless a service now does. */
export async function offerService(root: string, given: boolean | undefined): Promise<string | undefined> {
  if (given === false) return "bf service install";
  const kind = process.platform === "darwin" ? "launchd" : "systemd";
  heading("Keep it running");
  tell("To answer your phone and send reminders, bf has to keep running.");
  if (!kinds[kind].isAvailable()) {
    tell(`It cannot be a service here, since ${kind} does not answer. Leave bf watch open instead, as in tmux.`);
    return "bf watch";
  }
  if (!(given ?? (await askYesOrNo("Start it in the background, now and at every login?", true)))) {
    return "bf service install";
  }
  try {
    const { warnings, logCommand } = await installService({ brain: root, kind });
    const isRunning = await watchComesUp(openBrain(root));
    const outcome = isRunning
      ? "It is running. To stop it: bf service uninstall"
      : `The service is installed, but bf has not started in it. To see why:\n\n  ${logCommand}`;
    tell([outcome, ...warnings.map(errorInWords)].join("\n"));
    return isRunning ? undefined : "bf service install";
  } catch (error) {
    tell(errorInWords(error));
    return "bf service install";
  }
}

/** A service manager calls a start good as soon as there is a process, even one that ends at once. */
async function watchComesUp(brain: Brain): Promise<boolean> {
  const processes = systemProcesses(brain);
  const isUp = () => loadWatchStatus({ brain, processes }) !== undefined;
  await waitUntil(isUp, START_TIME);
  return isUp();
}

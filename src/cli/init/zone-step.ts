import { isZoneName } from "../../config/brain-zone.ts";
import { UsageFailure } from "../../system/failure.ts";
import { localZoneName } from "../../system/zone.ts";
import { ask } from "../ask.ts";
import { tell } from "../setup/messages.ts";
import { errorInWords, heading } from "./screen.ts";
import { zoneNamed } from "./zones.ts";

/** Undefined when the person keeps a zone of the machine that has no name. */
export async function chooseZone(given: string | undefined): Promise<string | undefined> {
  heading("Time zone");
  tell("Reminders and schedules go by your time zone.");
  const zone = given ?? (await askForZone());
  const clock = new Date().toLocaleTimeString("en-GB", { timeZone: zone, timeStyle: "short" });
  tell(`It is ${clock} in ${zone ?? "this machine's zone"}.`);
  return zone;
}

async function askForZone(): Promise<string | undefined> {
  const ofMachine = localZoneName(Date.now());
  if (ofMachine === "UTC") tell("This machine is set to UTC, as servers often are, so yours may differ.");
  for (;;) {
    const typed = await ask(`Your city or zone [${ofMachine}]: `);
    if (typed === "") return isZoneName(ofMachine) ? ofMachine : undefined;
    try {
      return zoneNamed(typed);
    } catch (error) {
      if (!(error instanceof UsageFailure)) throw error;
      tell(errorInWords(error));
    }
  }
}

import { askYesOrNo } from "../ask.ts";
import { installService, kinds } from "../commands/service.ts";
import { tell } from "../setup/messages.ts";
import { heading, sentence } from "./screen.ts";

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
    const { warnings } = await installService({ brain: root, kind });
    tell(["It is running. To stop it: bf service uninstall", ...warnings.map(sentence)].join("\n"));
    return undefined;
  } catch (error) {
    tell(sentence(error));
    return "bf service install";
  }
}

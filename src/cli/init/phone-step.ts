import { builtIn } from "../../channels/built-in.ts";
import { askToChoose, askYesOrNo, Stopped } from "../ask.ts";
import { connectChannel } from "../commands/channel-add/add.ts";
import { Skipped } from "../setup/answers.ts";
import { tell } from "../setup/messages.ts";
import type { InitOptions, PhoneKind } from "./options.ts";
import { errorInWords, heading } from "./screen.ts";

const APPS: Record<PhoneKind, string> = { telegram: "Telegram", slack: "Slack", discord: "Discord", email: "E-mail" };

/** Gives the name of the app that was connected, if one was. */
export async function connectPhone(root: string, options: InitOptions, stopping: AbortSignal) {
  if (options.channel === false) return undefined;
  heading("Phone");
  const kind = options.channel ?? (await chooseApp());
  if (kind === "none") return undefined;
  tell("If you would rather do this later, leave an answer empty.");
  const { setup } = await (await builtIn[kind]()).provider.loadSetup();
  const request = { brain: root, kind, name: kind, setup, allow: [], apiUrl: options.apiUrl, given: () => undefined };
  do {
    try {
      await connectChannel({ ...request, isSkippable: true, stopping });
      tell(`${APPS[kind]} is connected, and only you can write to your assistant there.`);
      return APPS[kind];
    } catch (error) {
      if (error instanceof Stopped || stopping.aborted) throw new Stopped();
      if (error instanceof Skipped) break;
      tell(errorInWords(error));
    }
  } while (await askYesOrNo("Try again?", true));
  tell(`Skipped. To connect it later: bf channel add ${kind}`);
  return undefined;
}

function chooseApp(): Promise<PhoneKind | "none"> {
  tell("Where would you like to write to your assistant?");
  return askToChoose([...(Object.entries(APPS) as [PhoneKind, string][]), ["none", "Not now"]]);
}

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ProviderSettings } from "../config/providers.ts";
import { findExecutable } from "../system/environment.ts";
import { Failure } from "../system/failure.ts";
import { newId } from "../system/ids.ts";
import { escapeMarkup, MIB, printable } from "../system/text.ts";
import type { Part, Provider, ProviderContext, SendResult } from "./channel.ts";
import { plainParts } from "./markdown/plain.ts";
import { numberedTitle } from "./parts.ts";
import { adapterCommand } from "./script/adapter.ts";
import type { Setup } from "./setup.ts";

type Settings = ProviderSettings["desktop"];

const MAX_LENGTH = 1000;
const TIMEOUT = 30;
const NO_NOTIFIER = "notify-send is not installed; install libnotify-bin, or your system's libnotify";
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
const REMEDIES = {
  osascript: "allow notifications from Script Editor in System Settings, and turn off Focus",
  "notify-send": "allow notifications in your desktop's settings, and turn off Do Not Disturb",
};

/** Each takes the words only as arguments after `--`. */
const notifiers = {
  osascript: (title: string, text: string) => [...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, text],
  "notify-send": (title: string, text: string) => ["--app-name=Brainframe", "--", title, asPlainBody(text)],
};

/** The desktop reads a body as markup, after notify-send has decoded its backslashes, in which `\074` is a `<`. */
function asPlainBody(text: string): string {
  return escapeMarkup(text).replaceAll("\\", "\\\\");
}

function findNotifier() {
  return (["osascript", "notify-send"] as const).find((program) => findExecutable(program, "/"));
}

export const provider: Provider<Settings> = {
  loadSender: async () => ({ split, sendPart }),
  loadSetup: async () => ({ setup }),
};

const split = (text: string) => plainParts(text, (part) => part.length <= MAX_LENGTH);

async function sendPart(context: ProviderContext<Settings>, part: Part, signal: AbortSignal): Promise<SendResult> {
  const notifier = findNotifier();
  if (!notifier) return { failure: { kind: "waiting", error: NO_NOTIFIER } };
  const { title = "Brainframe" } = context.settings;
  const argv = [notifier, ...notifiers[notifier](printable(numberedTitle(title, part)), printable(part.text))];
  const command = adapterCommand(context, "send", argv, { start: Date.now(), end: Date.now() });
  const limits = { timeout: TIMEOUT, maxBytes: MIB };
  const { started, error, code } = await context.processes.run({ ...command, ...limits, isLiteral: true }, signal);
  if (!error) return { receipt: { id: newId(), conversation: "" } };
  // One that gives up by itself found no desktop. One that was ended may have shown it.
  const kind = !started || code === "exited" ? "harmless" : "doubtful";
  return { failure: { kind, error: `${notifier} ${error}` } };
}

const setup: Setup = {
  guide: "Posts appear as notifications on this machine's desktop.",
  questions: [{ key: "title", label: "the title of each notification", optional: true }],
  async check({ title = "Brainframe" }, signal) {
    const notifier = findNotifier();
    const file = notifier && findExecutable(notifier, "/");
    if (!file) throw new Failure(NO_NOTIFIER);
    const args = notifiers[notifier](printable(title), "This desktop is connected.");
    await promisify(execFile)(file, args, { signal }).catch(() => {
      throw new Failure(`${notifier} could not show a test; run this from a desktop session`);
    });
    return "Sent a test notification.";
  },
  // A notifier exits 0 even where the desktop is set to show nothing.
  confirm: { question: "Did it appear?", remedy: () => REMEDIES[findNotifier() ?? "notify-send"] },
  settings: ({ title }) => ({ title }),
};

import { groupSpace, MAIN_SPACE, PRIVATE, unlistedSpace } from "../config/people.ts";
import { isRunRecord } from "./run-records.ts";
import type { BrainRecord } from "./store.ts";

/** What of a brain with people one run may see. Whoever has no view, such as the terminal, sees everything. */
export interface View {
  space: string;
  /** Those of the person whose space it is. */
  ids: string[];
  /** Files and folders that are closed to it, besides the other spaces. */
  hidden: string[];
  /** The files that were sent in its chats, from the brain. They are looked up only for a call that needs them. */
  attachments: string[];
}

/** What a run's record, or an entry of the history, says of where it belongs. */
export interface Provenance {
  space?: unknown;
  channel?: unknown;
  sender?: unknown;
  conversation?: unknown;
}

/** As a disk that ignores case and accents' encoding would compare them. */
function isIn(folder: string, path: string): boolean {
  const folded = (text: string) => `${text}/`.normalize().toLowerCase();
  return folded(path).startsWith(folded(folder));
}

/** `path` has its links resolved, and starts from the brain if it is inside. */
export function seesPath(view: View | undefined, path: string): boolean {
  if (!view) return true;
  if (view.hidden.some((hidden) => isIn(hidden, path))) return false;
  const [top = "", name, third = ""] = path.split("/").filter(Boolean);
  if (!name || path.startsWith("/")) return true;
  if (isIn("attachments", top)) return view.attachments.some((own) => own.normalize() === path.normalize());
  if (!isIn(PRIVATE, top)) return true;
  // A sandboxed command could put a link there, between the look and the reading.
  if (isIn("workspace", third)) return false;
  // A note that lies beside the spaces is one that the owner kept there.
  return view.space === MAIN_SPACE ? /^[^/]+\/[^/]+\.(md|markdown)$/i.test(path) : isIn(view.space, path);
}

export function seesRecord(view: View | undefined, record: BrainRecord): boolean {
  return !view || !isRunRecord(record) || belongsTo(view, record.attributes ?? {});
}

/** What was saved before the brain had people names no space. It goes to its sender, and to its group. */
export function belongsTo(view: Pick<View, "space" | "ids">, origin: Provenance): boolean {
  const { space, channel, sender, conversation } = origin;
  if (space !== undefined) return space === view.space;
  if (typeof channel !== "string" || !/^[a-z]/.test(channel)) return view.space === MAIN_SPACE;
  const spaces = [unlistedSpace(channel, String(sender)), groupSpace(channel, String(conversation))];
  return view.ids.includes(`${channel}:${sender}`) || spaces.includes(view.space);
}

/** Whether a request needs a view's `attachments`, which take long to list. */
export function mayNameAttachment(request: string): boolean {
  return /attachments/i.test(request);
}

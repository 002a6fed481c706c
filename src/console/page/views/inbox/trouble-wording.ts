import type { TroubleKind } from "../../../../runtime/reports/troubles.ts";
import { linkTo } from "../../urls.ts";

// In these, NAME stands for what the trouble is about, and FOLDER for the brain's.

interface Wording {
  title: string;
  /** Stands for the line of `bf status`, where a button or a link takes the place of its command. */
  cause?: string;
  /** What follows from it, or what to change. */
  advice?: string;
  /** The label of the button that tries again. */
  tryNow?: string;
  link?: { label: string; href: string };
}

const WHAT_WAITS = { label: "See what waits", href: linkTo("activity", { state: "under-way" }) };

export const WORDING: Record<TroubleKind, Wording> = {
  config: {
    title: "bf.yaml cannot be used",
    advice: "Nothing new starts until you fix FOLDER/bf.yaml. Once it is saved, work goes on by itself.",
  },
  disk: { title: "The disk is almost full", cause: "Without room to save an answer, no run starts. Free some space." },
  loss: { title: "The queue was lost" },
  full: {
    title: "Too much is unfinished",
    cause: "There is no room for new work. Retry or cancel some of what is waiting.",
    link: WHAT_WAITS,
  },
  pass: { title: "Part of the work cannot go on" },
  paused: {
    title: "bf watch is paused",
    cause: "It was paused at its terminal. Messages are kept, but no run starts.",
    tryNow: "Resume",
  },
  "left-out": {
    title: "Work waits for NAME",
    cause: "bf watch was started for other work only. Restart it without naming an assistant, sensor or routine.",
    link: WHAT_WAITS,
  },
  budget: {
    title: "Today's budget is spent",
    advice: "To go on sooner, raise runs_per_day or usd_per_day under that budget in FOLDER/bf.yaml.",
    link: { label: "See the spend", href: linkTo("agenda", { tab: "spending" }) },
  },
  prompt: { title: "NAME has no prompt", advice: "Its work waits until that file is in FOLDER." },
  engine: {
    title: "The workers are out of reach",
    link: { label: "See the workers", href: linkTo("agenda", { tab: "programs" }) },
  },
  stream: {
    title: "The channel NAME is disconnected",
    advice: "Messages that are written there do not arrive. It keeps trying by itself.",
    tryNow: "Reconnect now",
  },
  read: {
    title: "The channel NAME cannot be read",
    advice: "New messages there wait unanswered. It keeps trying by itself.",
    tryNow: "Try now",
  },
  unheard: { title: "Some messages are not being received" },
  waiting: {
    title: "NAME cannot start its work",
    advice: "Nothing is lost, and it keeps trying by itself.",
    tryNow: "Try now",
    link: WHAT_WAITS,
  },
  unsent: {
    title: "Messages cannot be sent on NAME",
    advice: "They are kept, and it keeps trying by itself.",
    tryNow: "Try now",
    link: WHAT_WAITS,
  },
  stranded: {
    title: "Work waits for NAME, which is gone",
    cause: "Put NAME back under assistants in FOLDER/bf.yaml, or cancel its work.",
    link: WHAT_WAITS,
  },
  channel: { title: "A message on NAME could not be accepted" },
  webhook: { title: "A webhook has a problem" },
  sensor: { title: "The sensor NAME is failing", advice: "Nothing new comes from it meanwhile.", tryNow: "Try now" },
  routine: { title: "The routine NAME is failing", tryNow: "Run now" },
  program: { title: "The program NAME has crashed" },
  schedule: {
    title: "The schedule NAME cannot run",
    advice: "Fix that in FOLDER/bf.yaml, or drop the schedule.",
    link: { label: "See it in the agenda", href: linkTo("agenda", { tab: "schedules" }) },
  },
  "lost-records": {
    title: "The records of NAME were deleted",
    cause: "The assistant cannot find them until they are collected again.",
    tryNow: "Collect them again",
  },
  records: { title: "The records of NAME were deleted" },
  clock: { title: "The clock may be wrong" },
  rules: { title: "A file of the rules is damaged", advice: "It is ignored until you fix it. Brain/ is in FOLDER." },
  dream: { title: "Nothing new is being learned" },
  console: { title: "The console has a problem" },
};

import * as z from "zod";
import { CHAT, programOf } from "../../config/agent.ts";
import { isSameChat } from "../../config/people.ts";
import { type Conversation, findChat } from "../../queue/chats.ts";
import { LOCAL } from "../../queue/jobs.ts";
import { openTasks } from "../../queue/tasks.ts";
import { positionBefore, positionOfEntry } from "../../queue/thread.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { openJob, PART_LENGTH, threadPart } from "../../runtime/reports/thread.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { undoAnswer } from "../../runtime/service/typed-commands.ts";
import { Failure } from "../../system/failure.ts";
import { nameOfAnswerer, titleOfChat } from "../chats/titles.ts";
import { textBesideFiles } from "../files/of-entry.ts";
import { shownFiles } from "../files/shown.ts";
import { bodyOf, conversation, queryOf, type Router } from "./router.ts";

/** How many entries are shown above one that was searched for. */
const CONTEXT = 6;

export type Thread = ReturnType<typeof thread>;
export type ThreadPart = Awaited<ReturnType<typeof withFiles>>;
export type ShownEntry = ThreadPart["entries"][number];

const position = z.coerce.number().int().min(0);

export function threadRoutes(router: Router, runtime: Runtime): void {
  router.get("/thread", (context) => {
    const { at, ...where } = queryOf(context, conversation.extend({ at: position.optional() }));
    return thread(runtime, where, at);
  });
  router.get("/thread/part", (context) => {
    const range = { from: position, before: position.optional() };
    const { from, before, ...where } = queryOf(context, conversation.extend(range));
    return withFiles(runtime, threadPart(runtime, where, from, before));
  });
  router.post("/thread/undo", async (context) => {
    const { job, ...where } = await bodyOf(context, conversation.extend({ job: z.string() }));
    return { reply: await undoAnswer(runtime, where, job) };
  });
}

async function withFiles({ brain }: Needs<"brain">, part: ReturnType<typeof threadPart>) {
  const entries = [];
  for (const stored of part.entries) {
    const { attachments: _attachments, copies: _copies, ...entry } = stored;
    entries.push({ ...entry, text: textBesideFiles(stored), files: await shownFiles(brain, entry.seq, stored) });
  }
  return { ...part, entries };
}

/** What stands around a chat's messages. A console's chat that nobody has written in is an empty one. */
function thread(runtime: Needs<"store" | "config">, where: Conversation, at?: number) {
  const { store, config } = runtime;
  const found = findChat(store, where);
  if (!found && where.channel !== LOCAL) throw new Failure("there is no such chat");
  const agent = found?.agent ?? null;
  const sought = at === undefined ? undefined : positionOfEntry(store, where, at);
  const start =
    sought === undefined
      ? positionBefore(store, where, PART_LENGTH)
      : positionBefore(store, where, CONTEXT, sought + 1);
  const tasks = openTasks(store).filter(({ request }) => isSameChat(config(), request.reportTo, where));
  return {
    title: found && titleOfChat(runtime, { ...found, ...where }),
    agent: agent && nameOfAnswerer(agent),
    parent: found?.parent,
    /** It has been renamed or removed, so another will answer. */
    isAgentGone: agent !== null && agent !== CHAT && !programOf(agent) && !config().assistants.has(agent),
    /** The position of the first part to show. */
    start: Math.min(start ?? 0, sought ?? Number.POSITIVE_INFINITY),
    tasks: tasks.map((task) => ({ ...openJob(runtime, task), title: task.request.task.title })),
  };
}

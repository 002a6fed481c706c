import * as z from "zod";
import { needsPerson } from "../../../queue/states.ts";
import { messagesFor, type Task } from "../../../queue/tasks.ts";
import { Failure } from "../../../system/failure.ts";
import { newId } from "../../../system/ids.ts";
import { KIB, oneLine, shorten } from "../../../system/text.ts";
import { chosenModel } from "../../jobs/live-chat.ts";
import { shortId, titleOf } from "../../jobs/tasks.ts";
import { answersKnownPerson } from "../authority.ts";
import { defineTool, type ToolCall } from "../tool.ts";
import { requireTaskRoom, type Start, start, stop, tell } from "./changes.ts";
import { hasId, tasksSeenBy } from "./list.ts";

const LONGEST_TITLE = 60;
/** Of a task's prompt and all that it is told later, which must fit in one prompt when it starts over. */
const MOST_BYTES = 48 * KIB;

const words = z.string().trim().min(1);
const id = words.describe("The task's id, from `tasks` in your context.");

export const startTask = defineTool({
  name: "start_task",
  needsPerson: true,
  description:
    "Starts long work in the background once you have answered, so that this chat stays free. " +
    "The task has your tools and this chat's files, gets two hours, and reports here by itself.",
  input: z.strictObject({
    title: words.describe("A few words that name it to the person."),
    prompt: words.describe("What to do and what to report. It cannot see this chat, so give all that it must know."),
  }),
  run(call, given) {
    const { runtime, staged, space } = call;
    const { where, message } = chatOf(call);
    const title = shorten(oneLine(given.title), LONGEST_TITLE);
    const earlier = staged.find(start, title);
    if (!earlier) requireTaskRoom(runtime.store, space, staged.list(start).length - staged.list(stop).length);
    const model = call.agent.live ? chosenModel(runtime.store, where) : undefined;
    const { sender, group } = message;
    const { person, isFromOwner: isOwner } = call.job.request;
    const task = { title, sender, person, isOwner, group, model, attachments: call.attachments() };
    const data = { id: earlier?.id ?? newId(), prompt: given.prompt, task, reportTo: where, space };
    const note = earlier && "This replaces the task with that title that you started in this turn.";
    return { id: shortId(data), ...stageStart(call, data), note };
  },
});

export const tellTask = defineTool({
  name: "tell_task",
  needsPerson: true,
  description: "Gives a correction or an addition to a task that is running or waiting, once you have answered.",
  input: z.strictObject({ id, message: words.describe("What the task should know or do differently.") }),
  run(call, { id: given, message: text }) {
    const fresh = stagedStart(call, given);
    if (fresh) return stageStart(call, { ...fresh, prompt: `${fresh.prompt}\n\n${text}` });
    const task = existingTask(call, given);
    const told = [
      ...messagesFor(call.runtime.store, task),
      ...call.staged.list(tell).filter(({ id }) => id === task.id),
    ];
    requireFit([task.request.input, ...told.map((one) => one.text), text].join(""));
    const when = needsPerson(task) ? ", for when it is retried" : "";
    const receipt = `Told task ${titleOf(task)}${when}: ${shorten(oneLine(text), 100)}`;
    return call.staged.put(tell, { key: `${task.id} ${text}`, receipt, data: { id: task.id, text } });
  },
});

export const stopTask = defineTool({
  name: "stop_task",
  needsPerson: true,
  description: "Stops a task, or drops one that has failed, once you have answered. What it has done stays done.",
  input: z.strictObject({ id }),
  run(call, { id: given }) {
    const fresh = stagedStart(call, given);
    if (fresh) {
      call.staged.remove(start, fresh.task.title);
      return { note: "It will not be started." };
    }
    const task = existingTask(call, given);
    return call.staged.put(stop, { key: task.id, receipt: `Stopped task ${titleOf(task)}`, data: { id: task.id } });
  },
});

/** The chat of the person whom the run answers. No other run may touch a task, or runs could start each other without end. */
function chatOf({ runtime, job }: ToolCall) {
  const { channel, message } = job.request;
  if (channel && message && answersKnownPerson(runtime.config(), job)) {
    return { where: { channel, conversation: message.conversation }, message };
  }
  throw new Failure("tasks are only for a chat with the owner or a listed person; do the work now, or say you cannot");
}

function stageStart({ staged }: ToolCall, data: Start) {
  requireFit(data.prompt);
  return staged.put(start, { key: data.task.title, receipt: `Started task "${data.task.title}"`, data });
}

function requireFit(text: string): void {
  if (Buffer.byteLength(text) <= MOST_BYTES) return;
  throw new Failure("a task's prompt and messages hold at most 48 KiB together; shorten it, or point to a file");
}

function stagedStart({ staged }: ToolCall, given: string): Start | undefined {
  return staged.list(start).find((one) => hasId(one, given));
}

function existingTask(call: ToolCall, given: string): Task {
  const { where, message } = chatOf(call);
  const seen = tasksSeenBy(call.runtime.store, call.runtime.config(), {
    where,
    space: call.space,
    isPrivate: !message.group,
  });
  const open = seen.filter((task) => !call.staged.find(stop, task.id));
  const task = open.find((one) => hasId(one, given));
  if (task) return task;
  const others = open.map((one) => `${shortId(one)} (${one.request.task.title})`).join(", ");
  throw new Failure(
    `no open task has that id, so it may have ended; ${others ? `there are ${others}` : "none is open"}`,
  );
}

import { isTask } from "../../../queue/tasks.ts";
import { shortId, titleOf, unreadLines } from "../../jobs/tasks.ts";
import { spaceOfJob } from "../../jobs/view.ts";
import type { Ability } from "../ability.ts";
import { answersKnownPerson } from "../authority.ts";
import { presentTime } from "../present-time.ts";
import { start, stop, tell } from "./changes.ts";
import { stateOf, tasksSeenBy } from "./list.ts";
import { startTask, stopTask, tellTask } from "./tools.ts";

/** Long work in a session of its own, which reports to the chat that started it. */
export const tasks: Ability = {
  name: "tasks",
  tools: [startTask, tellTask, stopTask],
  changes: [start, tell, stop],
  requestInstructions:
    "For work that will take more than a few minutes, or that you are asked to do in the background, call " +
    "`start_task` and answer at once; do anything shorter yourself. Its report comes to this chat by itself, so do " +
    "not wait for it or promise to check. `tasks` in your latest context lists those that are open, and is absent " +
    "when none is. Pass a change of mind on with `tell_task` or `stop_task`.",

  prompt({ store, config, clock }, { agent, job }) {
    if (isTask(job)) return { present: presentTime(clock.now()) };
    const { channel, message } = job.request;
    if (!agent.abilities?.includes("tasks") || !channel || !message) return {};
    const where = { channel, conversation: message.conversation };
    const isPrivate = !message.group && answersKnownPerson(config(), job);
    const open = tasksSeenBy(store, config(), { where, space: spaceOfJob({ store, config }, job), isPrivate });
    const shown = open.map((task) => ({
      id: shortId(task),
      title: task.request.task.title,
      state: stateOf(store, task),
    }));
    return shown.length > 0 ? { tasks: shown } : {};
  },

  commit(tx, { job }, { text }) {
    if (!isTask(job)) return {};
    const heading = text ? `Report of task ${titleOf(job)}:` : `Task ${titleOf(job)} ended, and gave no report.`;
    return { heading, corrections: unreadLines(tx, job), details: { task: job.request.task.title } };
  },
};

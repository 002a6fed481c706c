import { ListChecks } from "lucide-preact";
import type { Thread } from "../../../routes/thread.ts";
import { QuestionCard } from "../../components/question-card.tsx";
import { linkTo } from "../../urls.ts";
import { Decision } from "../activity/decision.tsx";
import { Stop } from "./open-run.tsx";
import { useTurn } from "./turns.ts";

type Task = Thread["tasks"][number];

/** The chat's work in the background. */
export function Tasks({ tasks }: { tasks: Task[] }) {
  if (tasks.length === 0) return null;
  return (
    <ul class="lines tasks" aria-label="Background tasks">
      {tasks.map((task) => (
        <TaskLine key={task.id} task={task} />
      ))}
    </ul>
  );
}

function TaskLine({ task }: { task: Task }) {
  const step = useTurn(task.id)?.steps.at(-1);
  return (
    <li>
      <div class="task">
        <ListChecks />
        <div class="task-words">
          <a href={linkTo("activity", { id: task.id })}>{task.title}</a>
          <span class="hint">{stateOf(task, step)}</span>
        </div>
        {!task.advice && <Stop job={task} about={task.title} />}
      </div>
      {task.advice && <Decision item={task} />}
      {task.questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
    </li>
  );
}

function stateOf({ state, advice, questions, error }: Task, step = "Working in the background"): string {
  if (advice) return "It did not finish";
  if (questions.length > 0) return "Waiting for your answer";
  if (state === "running") return step;
  return error ? `Waiting: ${error}` : "Waiting to start";
}

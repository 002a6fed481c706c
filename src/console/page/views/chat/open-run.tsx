import { LoaderCircle, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { OpenJob } from "../../../../runtime/reports/thread.ts";
import { Action } from "../../components/action.tsx";
import { QuestionCard } from "../../components/question-card.tsx";
import { Markdown } from "../../markdown.tsx";
import { linkTo } from "../../urls.ts";
import { counted } from "../../words.ts";
import { Decision } from "../activity/decision.tsx";
import { HoldNote } from "../activity/hold-note.tsx";
import { forgetTurn, useTurn } from "./turns.ts";

/** What has become of a message that has no answer yet. */
export function OpenRun({ job }: { job: OpenJob }) {
  const { id, state, advice, error, questions, hold } = job;
  const isStuck = advice !== null || (state === "queued" && error !== null);
  const isHeld = hold !== undefined && questions.length === 0 && Boolean(isStuck || hold.needsYou || hold.until);
  useEffect(() => void (isStuck && forgetTurn(id)), [isStuck]);
  return (
    <div class="message assistant open-run">
      {!isStuck && <SoFar job={id} isAsking={questions.length > 0} />}
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {isHeld && <HoldNote hold={hold} />}
      {isStuck && <Decision item={job} />}
      <div class="meta">
        {!isStuck && <Progress job={job} />}
        <a href={linkTo("activity", { id })}>Details</a>
        {!isStuck && <Stop job={job} />}
      </div>
    </div>
  );
}

/** A screen reader would start again at each word, so it reads the answer once that is whole. */
function SoFar({ job, isAsking }: { job: string; isAsking: boolean }) {
  const turn = useTurn(job);
  if (!turn) return null;
  // The call that waits for an answer is not running, and stands in its question.
  const steps = isAsking ? turn.steps.slice(0, -1) : turn.steps;
  return (
    <>
      {steps.length > 0 && (
        <ol class="steps" aria-label="What it is doing">
          {turn.earlierSteps > 0 && <li>{counted(turn.earlierSteps, "earlier step")}</li>}
          {steps.map((step, index) => (
            <li key={turn.earlierSteps + index}>{step}</li>
          ))}
        </ol>
      )}
      {turn.text && (
        <div class="streamed" aria-live="off">
          <Markdown text={turn.text} />
        </div>
      )}
    </>
  );
}

function Progress({ job: { state, questions, assistant, hold } }: { job: OpenJob }) {
  if (questions.length > 0) return <span>Waiting for your answer</span>;
  if (state !== "running") return <span>{hold && !hold.needsYou && !hold.until ? hold.reason : "Not started"}</span>;
  return (
    <span class="working">
      <LoaderCircle /> {assistant} is working
    </span>
  );
}

export function Stop({ job, about }: { job: OpenJob; about?: string }) {
  return <Action path={`queue/${job.id}/cancel`} label="Stop" about={about} icon={Square} />;
}

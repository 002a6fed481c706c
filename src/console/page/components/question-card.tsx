import { MessageCircleQuestion, ShieldQuestion } from "lucide-preact";
import type { QuestionDetail } from "../../../runtime/reports/questions.ts";
import { useDraft } from "../data/draft.ts";
import { messageOf } from "../words.ts";
import { Action, post } from "./action.tsx";
import type { Children } from "./children.ts";
import { Concern } from "./concern.tsx";
import { announceFault } from "./toast.tsx";

/** An approval or a question, with the ways to answer it. Its children follow what started the run. */
export function QuestionCard({ question, children }: Children & { question: QuestionDetail }) {
  const { id, kind, heading, subject, why, origin, message, always } = question;
  const path = `questions/${encodeURIComponent(id)}`;
  const isChoice = kind === "choice";
  return (
    <Concern title={heading} tone="doubt" icon={isChoice ? MessageCircleQuestion : ShieldQuestion} class="question">
      {isChoice ? <p class="as-typed">{subject}</p> : <pre>{subject}</pre>}
      {why && (
        <p>
          A hook says: <q>{why}</q>
        </p>
      )}
      <p class="hint">
        Started by {origin} {message && <q>{message}</q>} {children}
      </p>
      {isChoice && <Answer path={`${path}/answer`} choices={question.choices ?? []} />}
      <div class="actions">
        {!isChoice && <Action path={`${path}/allow`} label="Allow" look="main" done="Allowed, this once." />}
        {always && (
          <Action
            path={`${path}/always`}
            label="Always"
            confirm={{ title: "Allow it from now on?", text: `This applies ${always}, until you revoke it in Memory.` }}
            done="Allowed from now on."
          />
        )}
        <Action
          path={`${path}/deny`}
          label={isChoice ? "Do not answer" : "Deny"}
          look={isChoice ? "quiet" : undefined}
        />
      </div>
    </Concern>
  );
}

function Answer({ path, choices }: { path: string; choices: string[] }) {
  const [text, setText] = useDraft(path, "");
  function submit(event: Event): void {
    event.preventDefault();
    post(path, { text }).then(
      () => setText(undefined),
      (error) => announceFault(messageOf(error)),
    );
  }
  return (
    <>
      <div class="actions">
        {choices.map((choice, index) => (
          <Action key={choice} path={path} body={{ text: `#${index + 1}` }} label={choice} />
        ))}
      </div>
      <form class="field-row" onSubmit={submit}>
        <input
          aria-label="Your answer"
          placeholder="Answer in your own words"
          required
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button type="submit" class="main">
          Answer
        </button>
      </form>
    </>
  );
}

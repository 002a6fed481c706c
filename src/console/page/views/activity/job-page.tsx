import type { JobDetail } from "../../../activity/detail.ts";
import { errorSentence } from "../../../sentences.ts";
import type { PageAddress } from "../../address.ts";
import { Section } from "../../components/page.tsx";
import { QuestionCard } from "../../components/question-card.tsx";
import { Markdown } from "../../markdown.tsx";
import { MessageFiles } from "../files/message-files.tsx";
import { CallList } from "./call-list.tsx";
import { Changes } from "./changes.tsx";
import { Decision, LastLines } from "./decision.tsx";
import { Cost, Facts } from "./facts.tsx";
import { HoldNote } from "./hold-note.tsx";
import { Internals } from "./internals.tsx";
import { Relatives } from "./relatives.tsx";

export function JobPage({ job, address }: { job: JobDetail; address: PageAddress }) {
  const { summary, asked, calls, answer } = job;
  return (
    <>
      <Standing job={job} />
      {(asked.text || asked.files.length > 0) && (
        <Section title="Asked" level={3}>
          {asked.text && (
            <p class="request as-typed" dir="auto">
              {asked.text}
            </p>
          )}
          <MessageFiles files={asked.files} />
        </Section>
      )}
      {calls.count > 0 && (
        <Section title={`Tool calls (${calls.count.toLocaleString()})`} level={3}>
          <CallList calls={calls} />
        </Section>
      )}
      <Changes job={job} />
      {answer && (
        <Section title={answer.isRejected ? "One of your hooks answered instead" : "Answer"} level={3}>
          {answer.text && <Markdown text={answer.text} headingLevel={4} />}
          {!answer.text && answer.files.length === 0 && <p class="hint">It had nothing more to say.</p>}
          <MessageFiles files={answer.files} />
        </Section>
      )}
      <Relatives job={job} address={address} />
      <Facts item={summary}>
        <dt>Assistant</dt>
        <dd>{summary.assistant}</dd>
        <Cost usage={job.usage} />
        {job.isCommand && (
          <>
            <dt>Tools</dt>
            <dd>It runs a command of your own, so Brainframe cannot see its tool calls.</dd>
          </>
        )}
      </Facts>
      <Internals id={summary.id} />
    </>
  );
}

/** What it waits for or went wrong, and what can be done about that. */
function Standing({ job: { summary, hold, questions, lastLines } }: { job: JobDetail }) {
  const { state, error, advice } = summary;
  if (state === "done" || (state === "cancelled" && !error)) return null;
  return (
    <div class="section">
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {hold && questions.length === 0 && <HoldNote hold={hold} />}
      {state === "cancelled" && error && <p>Before it was cancelled: {errorSentence(error, Boolean(lastLines))}</p>}
      {!advice && error && <LastLines text={lastLines} />}
      <Decision item={summary} />
    </div>
  );
}

import { CircleStop } from "lucide-preact";
import type { ShownEntry } from "../../../routes/thread.ts";
import { Time } from "../../components/time.tsx";
import { Markdown } from "../../markdown.tsx";
import { linkTo } from "../../urls.ts";
import { MessageFiles } from "../files/message-files.tsx";
import { Answer } from "./answer.tsx";
import { OpenRun } from "./open-run.tsx";
import { LOCAL, type Place } from "./place.ts";

interface Props {
  entry: ShownEntry;
  place: Place;
}

/** A message, and after it the runs that are still to answer it. */
export function Entry({ entry, place, isSought }: Props & { isSought: boolean }) {
  const Kind = { user: Written, assistant: Answer, bf: Note }[entry.from];
  return (
    <>
      <article class={`message ${entry.from}${isSought ? " sought" : ""}`} data-seq={entry.seq}>
        <Kind entry={entry} place={place} />
      </article>
      {entry.open.map((job) => (
        <OpenRun key={job.id} job={job} />
      ))}
      {entry.isLastBeforeAfresh && <p class="divider">Started over: the assistant no longer sees what is above</p>}
    </>
  );
}

function Written({ entry: { sender, text, time, files }, place }: Props) {
  const isOwn = place.channel === LOCAL && sender === "owner";
  return (
    <>
      <MessageFiles files={files} />
      {text && <p class="bubble as-typed">{text}</p>}
      <div class="meta">
        <span class={isOwn ? "unseen" : undefined}>{isOwn || sender === "you" ? "You" : sender}</span>
        <Time at={time} />
      </div>
    </>
  );
}

/** What Brainframe itself has said. */
function Note({ entry: { text, time, job, hadStarted } }: Props) {
  const stopped = hadStarted ? "Stopped. It may have done some of the work." : "Given up before anything ran.";
  return (
    <>
      {hadStarted === undefined ? (
        <div class="note">
          <Markdown text={text} />
        </div>
      ) : (
        <p class="note with-icon">
          <CircleStop /> {stopped}
        </p>
      )}
      <div class="meta">
        <span>Brainframe</span>
        <Time at={time} />
        {job && <a href={linkTo("activity", { id: job })}>Details</a>}
      </div>
    </>
  );
}

import { RotateCw, Square } from "lucide-preact";
import type { deliverySummary, jobSummary } from "../../../../queue/listing.ts";
import type { Cause } from "../../../routes/activity.ts";
import { errorSentence } from "../../../sentences.ts";
import { Action } from "../../components/action.tsx";
import type { Children } from "../../components/children.ts";
import { Concern } from "../../components/concern.tsx";
import { useReply } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";

export type Summary = ReturnType<typeof jobSummary> | ReturnType<typeof deliverySummary>;

interface Props extends Children {
  item: Summary;
  /** Names the item in its buttons, for a screen reader. */
  about?: string;
}

/** What a person can decide about a job or a send: nothing once it has ended. Its children follow what happened. */
export function Decision({ item, about, children }: Props) {
  const { id, state, attempts, advice, error } = item;
  const path = withQuery(`activity/${encodeURIComponent(id)}/cause`, { state, attempts });
  const cause = useReply<Cause>(advice && path, { isLive: false }).data;
  if (!advice) return <Unfinished item={item} about={about} />;
  return (
    <Concern title={advice.happened} tone={state === "failed" ? "bad" : "doubt"} class="decision">
      {cause?.recipient && <p>It was for {cause.recipient}.</p>}
      {children}
      {error && <p>{errorSentence(error, Boolean(cause?.lastLines))}</p>}
      <LastLines text={cause?.lastLines} />
      <div class="choices">
        <Action
          {...asSeen(item, "retry")}
          label="Retry"
          about={about}
          icon={RotateCw}
          look="main"
          done="Trying again."
        />
        <p class="hint">{advice.retry}</p>
        <Action {...asSeen(item, "cancel")} label="Cancel" about={about} done="Cancelled." />
        <p class="hint">{advice.cancel}</p>
      </div>
    </Concern>
  );
}

export function LastLines({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <figure class="last-lines">
      <figcaption class="hint">The last lines that it printed</figcaption>
      <pre>{text}</pre>
    </figure>
  );
}

function Unfinished({ item, about }: Props) {
  const { state, error } = item;
  if (state === "running") {
    return (
      <div class="actions">
        <Action {...asSeen(item, "cancel")} label="Stop" about={about} icon={Square} done="Stopped." />
        <span class="hint">It ends now, and what it has done so far stays done.</span>
      </div>
    );
  }
  if (state !== "queued" && state !== "pending") return null;
  const confirm = {
    title: "Cancel it for good?",
    text: state === "queued" ? "It will not run." : "It will not be sent.",
  };
  return (
    <div class="actions">
      {error && <Action {...asSeen(item, "retry")} label="Try now" about={about} icon={RotateCw} done="Trying now." />}
      <Action {...asSeen(item, "cancel")} label="Cancel" about={about} confirm={confirm} done="Cancelled." />
    </div>
  );
}

/** Names the attempt that the page shows, so that a second or a late press changes nothing. */
function asSeen({ id, state, attempts }: Summary, decision: "retry" | "cancel") {
  return { path: `queue/${encodeURIComponent(id)}/${decision}`, body: { state, attempts } };
}

import { Check, Undo2 } from "lucide-preact";
import type { Calls } from "../../../../runtime/reports/calls.ts";
import type { ShownEntry } from "../../../routes/thread.ts";
import { Action } from "../../components/action.tsx";
import { Fold } from "../../components/fold.tsx";
import { SendBadge } from "../../components/state-badge.tsx";
import { Await } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { useReply } from "../../data/replies.ts";
import { Markdown } from "../../markdown.tsx";
import { linkTo } from "../../urls.ts";
import { counted, dollars } from "../../words.ts";
import { CallList } from "../activity/call-list.tsx";
import { Decision } from "../activity/decision.tsx";
import { MessageFiles } from "../files/message-files.tsx";
import type { Place } from "./place.ts";

export function Answer({ entry, place }: { entry: ShownEntry; place: Place }) {
  const { sender, text, time, job, usd, calls, delivery, files } = entry;
  return (
    <>
      {job && calls > 0 && (
        <Fold title={counted(calls, "step")} class="steps-taken">
          <Steps job={job} />
        </Fold>
      )}
      {text && <Markdown text={text} />}
      <MessageFiles files={files} />
      <Receipts entry={entry} place={place} />
      <div class="meta">
        <span>{sender}</span>
        <Time at={time} />
        {usd !== undefined && <span>{dollars(usd)}</span>}
        {job && <a href={linkTo("activity", { id: job })}>Details</a>}
        {delivery && <SendBadge state={delivery.state} />}
      </div>
      {delivery && (delivery.advice || (delivery.state === "pending" && delivery.error)) && (
        <Decision item={delivery} />
      )}
    </>
  );
}

function Steps({ job }: { job: string }) {
  const reply = useReply<Calls>(`activity/${job}/calls`, { isLive: false });
  return <Await reply={reply}>{(calls) => <CallList calls={calls} />}</Await>;
}

/** What the answer changed. */
function Receipts({ entry: { receipts, canUndo, job }, place }: { entry: ShownEntry; place: Place }) {
  if (receipts.length === 0) return null;
  return (
    <div class="receipts">
      <ul aria-label="What it changed">
        {receipts.map((receipt) => (
          <li key={receipt} class="with-icon">
            <Check />
            <Markdown text={receipt} />
          </li>
        ))}
      </ul>
      {canUndo && <Action path="thread/undo" body={{ ...place, job }} label="Undo" icon={Undo2} />}
    </div>
  );
}

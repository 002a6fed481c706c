import { Ban, Check, CircleAlert, CircleHelp, CircleSlash, Hourglass } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Call, Calls } from "../../../../runtime/reports/calls.ts";
import { Await } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { useReply } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";

const OUTCOMES = {
  ran: { icon: Check, word: "Ran" },
  failed: { icon: CircleAlert, word: "Failed" },
  refused: { icon: Ban, word: "Not run" },
  dropped: { icon: CircleSlash, word: "Not run" },
  asked: { icon: Hourglass, word: "Not yet run" },
  unknown: { icon: CircleHelp, word: "Asked for" },
};

/** A job's tool calls, each with who allowed it. One opens to show the exact call. */
export function CallList({ calls }: { calls: Calls }) {
  if (calls.count === 0) return null;
  return (
    <ol class="calls lines">
      <Part calls={calls} before={0} />
    </ol>
  );
}

/** `before` is the number of calls in the earlier parts. */
function Part({ calls: { job, count, items, next }, before }: { calls: Calls; before: number }) {
  const [wantsMore, setWantsMore] = useState(false);
  const path = withQuery(`activity/${encodeURIComponent(job)}/calls`, { cursor: next });
  const more = useReply<Calls>(wantsMore && next ? path : null);
  const shown = before + items.length;
  return (
    <>
      {items.map((call) => (
        <CallRow key={call.number} call={call} />
      ))}
      {more.data && <Part calls={more.data} before={shown} />}
      {next && !more.data && (
        <li>
          <button type="button" class="quiet" onClick={() => setWantsMore(true)}>
            Show more of the remaining {(count - shown).toLocaleString()}
          </button>
          {wantsMore && <Await reply={more}>{() => null}</Await>}
        </li>
      )}
    </>
  );
}

function CallRow({ call }: { call: Call }) {
  const { action, subject, outcome, verdict, attempt, isEdited } = call;
  const { icon: Icon, word } = OUTCOMES[outcome];
  return (
    <li class={`call ${outcome}`}>
      <details>
        <summary>
          <Icon />
          <span class="call-words">
            {action} {subject && <code>{subject}</code>}
          </span>
          <span class="hint">
            <b>{word}</b> · {verdict}
            {isEdited && ", after a hook changed it"}
            {attempt > 1 && ` · attempt ${attempt}`}
          </span>
        </summary>
        <ExactCall call={call} />
      </details>
    </li>
  );
}

function ExactCall({ call: { tool, text, isCut, reason, time } }: { call: Call }) {
  return (
    <div class="call-detail">
      {text === undefined ? (
        <p>Its details are not kept, since one of your hooks screens everything that this agent writes.</p>
      ) : (
        <pre>{text}</pre>
      )}
      {isCut && <p>Only its first 4,000 characters are kept.</p>}
      {reason && (
        <p class="as-typed">
          The assistant was told: <q>{reason}</q>
        </p>
      )}
      <p class="meta">
        {tool} <Time at={time} />
      </p>
    </div>
  );
}

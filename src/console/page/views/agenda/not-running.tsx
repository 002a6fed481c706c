import type { Plans } from "../../../routes/agenda.ts";
import { sentence } from "../../../sentences.ts";
import { Notice } from "../../components/states.tsx";
import { linkTo } from "../../urls.ts";
import { counted } from "../../words.ts";
import { titleOf } from "./plan-words.ts";

const NAMED = 2;

/** What the days below leave out. It stays short, so that what comes next is in sight on a phone. */
export function NotRunning({ plans, obstacle, isWatchPaused, leftOut }: Plans) {
  const paused = plans.filter(({ isPaused }) => isPaused);
  const blocked = plans.filter(({ isPaused, block }) => block && !isPaused);
  const all = linkTo("agenda", { tab: "schedules" });
  return (
    <>
      {obstacle && <Notice tone="bad">No run starts until this is fixed: {sentence(obstacle)}</Notice>}
      {isWatchPaused && (
        <Notice tone="bad">
          bf watch is paused, so no run starts. <a href={linkTo("inbox")}>Resume it in the Inbox</a>
        </Notice>
      )}
      {leftOut.length > 0 && (
        <Notice tone="doubt">
          bf watch was started for other work only, so nothing runs for {leftOut.join(", ")}.
        </Notice>
      )}
      {blocked.length > 0 && (
        <Notice tone="doubt">
          {blocked.slice(0, NAMED).map((plan) => (
            <p key={plan.path}>
              <a href={linkTo("agenda", { id: plan.path })}>{titleOf(plan)}</a> is blocked: {plan.block?.cause}.
            </p>
          ))}
          {blocked.length > NAMED && <a href={all}>And {blocked.length - NAMED} more</a>}
        </Notice>
      )}
      {paused.length > 0 && (
        <p class="hint left-out">
          Not listed: <a href={all}>{counted(paused.length, "paused schedule")}</a>
        </p>
      )}
    </>
  );
}

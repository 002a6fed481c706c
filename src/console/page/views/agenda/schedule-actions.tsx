import { Pause, Play, RotateCcw, SkipForward, Zap } from "lucide-preact";
import type { PlanDetail } from "../../../routes/plan-replies.ts";
import type { StartedRun } from "../../../routes/plans.ts";
import { Action } from "../../components/action.tsx";

const PAUSE = { action: "pause", label: "Pause", icon: Pause, done: "Paused." } as const;
const RESUME = { action: "resume", label: "Resume", icon: Play, done: "Resumed.", look: "main" } as const;

export function ScheduleActions({ plan }: { plan: PlanDetail }) {
  const { kind, path, isPaused, block } = plan;
  const body = { seen: plan.version };
  const canSkip = kind === "saved" && plan.next !== null && !plan.rule?.date;
  const { action, ...toggle } = isPaused ? RESUME : PAUSE;
  const loss = lossOf(plan);
  return (
    <>
      {!block && <RunNow {...plan} />}
      <Action
        {...toggle}
        path={`${path}/${action}`}
        body={body}
        confirm={loss ? { title: `${toggle.label} it?`, text: loss } : undefined}
      />
      {canSkip && <Action path={`${path}/skip`} body={body} label="Skip next" icon={SkipForward} done="Skipped." />}
      {canSkip && plan.hasSkips && (
        <Action path={`${path}/resume`} body={body} label="Undo skips" icon={RotateCcw} done="Nothing is skipped." />
      )}
    </>
  );
}

/** What pausing or resuming it would cost. */
function lossOf({ kind, block, isPaused }: PlanDetail): string | undefined {
  if (!block?.item) return undefined;
  if (kind === "saved") return "If its last run has failed or is still waiting, this cancels that run.";
  return isPaused ? undefined : "If its last run is still waiting, this cancels that run.";
}

function RunNow({ path, lastRun, isReminder }: PlanDetail) {
  const started = isReminder ? "It is on its way." : "Started. Its times stay as they are.";
  return (
    <Action<StartedRun>
      path={`${path}/run`}
      body={{ lastRun: lastRun?.at ?? null }}
      label={isReminder ? "Send now" : "Run now"}
      icon={Zap}
      done={(reply) => (reply.started ? started : "It has run meanwhile, so it was not started again.")}
    />
  );
}

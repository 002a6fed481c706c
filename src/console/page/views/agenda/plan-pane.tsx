import { CalendarCheck } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { PlanDetail } from "../../../routes/plan-replies.ts";
import { capitalised } from "../../../sentences.ts";
import { Badge } from "../../components/badge.tsx";
import { Bar, Page, Section } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { linkTo } from "../../urls.ts";
import { counted } from "../../words.ts";
import { fullTime } from "./clock.ts";
import { PlanActions } from "./plan-actions.tsx";
import { kindOf, titleOf } from "./plan-words.ts";

export function PlanPane({ plan, zone, back }: { plan?: PlanDetail; zone: string; back: string }) {
  if (!plan) {
    return (
      <>
        <Bar title="No longer on the agenda" back={back} />
        <Empty icon={CalendarCheck} title="It has happened, or was dropped">
          <a href={linkTo("activity")}>Activity</a> shows what has run.
        </Empty>
      </>
    );
  }
  return (
    <>
      <Bar title={titleOf(plan)} about={kindOf(plan).label} back={back}>
        {plan.isRunning && <Badge tone="busy">Running</Badge>}
      </Bar>
      <Page name={`agenda ${plan.path}`}>
        {plan.isPaused && <Notice>It is paused, and does not run until you resume it.</Notice>}
        {plan.block && <Blocked {...plan.block} />}
        {plan.words && (
          <Section level={3} title={plan.isReminder ? "What it says" : "What it is to do"}>
            <p class="as-typed plan-words">{plan.words}</p>
          </Section>
        )}
        <Facts plan={plan} />
        <PlanActions plan={plan} zone={zone} back={back} />
        {plan.key && (
          <p class="hint">
            To change {plan.kind === "program" ? "or end its times" : "its times or its task, or to remove it"}, edit{" "}
            <code>{plan.key}</code> in bf.yaml.
            {plan.kind === "declared" && (
              <>
                {" "}
                Pause and Resume set its <code>enabled</code> there.
              </>
            )}
          </p>
        )}
      </Page>
    </>
  );
}

function Blocked({ cause, item }: NonNullable<PlanDetail["block"]>) {
  return (
    <Notice tone="doubt">
      It is blocked, since {cause}.{" "}
      {item ? <a href={linkTo("activity", { id: item })}>See what blocks it</a> : "It waits until bf.yaml is fixed."}
    </Notice>
  );
}

function Facts({ plan }: { plan: PlanDetail }) {
  const { when, next, runsLeft, isGated, lastRun, isReminder, kind } = plan;
  const last = lastRun && fullTime(lastRun.time);
  const facts: Record<string, ComponentChildren> = {
    Repeats: when && when !== "once" && capitalised(when),
    "Only if": isGated && "Its check finds something new",
    [when && when !== "once" ? "Next" : "When"]: next && fullTime(next),
    Ends: runsLeft !== null && `After ${counted(runsLeft, "more time")}`,
    [isReminder ? "Last sent" : "Last run"]: lastRun?.item ? (
      <a href={linkTo("activity", { id: lastRun.item })}>{last}</a>
    ) : (
      last
    ),
    Whose: plan.space,
    "Goes to": kind !== "program" && <Destination destination={plan.destination} />,
  };
  return (
    <dl class="pairs">
      {Object.entries(facts).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name} is`}>{value}</dd>] : [],
      )}
    </dl>
  );
}

function Destination({ destination }: Pick<PlanDetail, "destination">) {
  if (!destination) return <>No chat. Its answer is kept in Activity.</>;
  const { channel, chat, isLocal } = destination;
  const words = isLocal ? "A chat in this console" : `A chat on ${channel}`;
  return chat === undefined ? <span>{words}</span> : <a href={linkTo("chats", { channel, chat })}>{words}</a>;
}

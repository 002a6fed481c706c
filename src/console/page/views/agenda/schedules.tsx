import { Repeat } from "lucide-preact";
import type { Plans } from "../../../routes/agenda.ts";
import type { PlanDetail } from "../../../routes/plan-replies.ts";
import { capitalised, sentence } from "../../../sentences.ts";
import { changed, type PageAddress } from "../../address.ts";
import { Badge } from "../../components/badge.tsx";
import { Section } from "../../components/page.tsx";
import { Row } from "../../components/row.tsx";
import { Empty } from "../../components/states.tsx";
import { fullTime } from "./clock.ts";
import { excerptOf, titleOf } from "./plan-words.ts";

const GROUPS = ["Blocked", "Paused", "Active", "Reminders and later runs"] as const;

function groupOf({ isPaused, block, when }: PlanDetail): (typeof GROUPS)[number] {
  if (isPaused) return "Paused";
  if (block) return "Blocked";
  return when === null ? "Reminders and later runs" : "Active";
}

/** What repeats keeps its place in the list. */
const dueOf = ({ when, next }: PlanDetail) => (when === null && next ? Date.parse(next) : 0);

/** Each once, however often it runs. */
export function Schedules({ address, data }: { address: PageAddress; data: Plans }) {
  if (data.plans.length === 0) {
    return (
      <Empty icon={Repeat} title="Nothing is scheduled">
        Ask your assistant in a chat, as in “Remind me of the rent on the first of the month”.
      </Empty>
    );
  }
  const inOrder = data.plans.toSorted((a, b) => dueOf(a) - dueOf(b));
  const groups = GROUPS.map((title) => ({ title, plans: inOrder.filter((plan) => groupOf(plan) === title) }));
  return (
    <>
      {groups
        .filter(({ plans }) => plans.length > 0)
        .map(({ title, plans }) => (
          <Section key={title} title={title}>
            <ul class="rows">
              {plans.map((plan) => (
                <PlanRow key={plan.path} plan={plan} address={address} />
              ))}
            </ul>
          </Section>
        ))}
    </>
  );
}

function PlanRow({ plan, address }: { plan: PlanDetail; address: PageAddress }) {
  const { path, when, next, block, isRunning } = plan;
  return (
    <Row
      href={changed(address, { id: path })}
      isCurrent={address.query.get("id") === path}
      title={titleOf(plan)}
      aside={isRunning && <Badge tone="busy">Running</Badge>}
      excerpt={excerptOf(plan)}
    >
      <span>{when ? capitalised(when) : next && fullTime(next)}</span>
      {block && <span class="blocked">{sentence(block.cause)}</span>}
    </Row>
  );
}

import { Pin, PinOff } from "lucide-preact";
import type { Rule } from "../../../routes/preferences.ts";
import { Action } from "../../components/action.tsx";
import { Badge } from "../../components/badge.tsx";
import { Bar, Page } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo } from "../../urls.ts";
import { Signals, Uses } from "./rule-history.tsx";
import { REASONS, STATES } from "./rule-wording.ts";

type Preference = Rule["preference"];

export function RuleDetail({ id }: { id: string }) {
  const reply = useReply<Rule>(`preferences/${encodeURIComponent(id)}`);
  return (
    <>
      <Bar title={reply.data?.preference.topic ?? "Rule"} back={linkTo("memory", { tab: "rules" })} />
      <Page name={`rule ${id}`}>
        <Await reply={reply}>
          {({ preference, signals, evidence }) => (
            <>
              <Standing rule={preference} />
              <Signals signals={signals} />
              <Uses evidence={evidence} />
            </>
          )}
        </Await>
      </Page>
    </>
  );
}

function Standing({ rule }: { rule: Preference }) {
  const { label, tone, means } = STATES[rule.status];
  return (
    <div class="section">
      <p class="principle">{rule.principle}</p>
      <p class="meta">
        <Badge tone={tone}>{label}</Badge>
        {rule.scope && <Badge>For {rule.scope}</Badge>}
        {rule.status === "retired" ? <WhyRetired rule={rule} /> : means}
      </p>
      {rule.status !== "retired" && <Choices key={rule.principle} rule={rule} />}
    </div>
  );
}

function WhyRetired({ rule }: { rule: Extract<Preference, { status: "retired" }> }) {
  return (
    <>
      <Time at={rule.retired_at} />
      <span>{REASONS[rule.retired_reason]}</span>
      {rule.user_rejected_reason && <q>{rule.user_rejected_reason}</q>}
    </>
  );
}

function Choices({ rule: { id, pinned, principle, scope } }: { rule: Exclude<Preference, { status: "retired" }> }) {
  const path = `preferences/${encodeURIComponent(id)}`;
  const effect = scope
    ? `The rule ends, and its topic is never learned again for ${scope}. Elsewhere it still can be.`
    : "The rule ends, and its topic is never learned again.";
  return (
    <div class="choices">
      {pinned ? (
        <Action path={`${path}/unpin`} label="Unpin" icon={PinOff} done="Unpinned." />
      ) : (
        <Action path={`${path}/pin`} label="Pin" icon={Pin} done="Pinned." />
      )}
      <p class="hint">{pinned ? "It is pinned, so it stays" : "A pinned rule stays"}, however rarely it is used.</p>
      <Action
        path={`${path}/reject`}
        body={{ principle, scope }}
        label="Reject"
        look="danger"
        confirm={{ title: `Reject “${principle}”?`, text: effect }}
        done="Rejected."
      />
      <p class="hint">{effect}</p>
    </div>
  );
}

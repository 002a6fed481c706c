import type { Replies } from "../../replies.ts";
import { linkTo, type PageAddress } from "../address.ts";
import { Action, Await, Badge, Empty, Time } from "../parts.tsx";
import { useReply } from "../server.ts";
import { Group, Row, Split } from "../split.tsx";

const STATES = { confirmed: "Confirmed", unconfirmed: "On trial", quarantine: "In quarantine", retired: "Retired" };

export function Preferences({ address }: { address: PageAddress }) {
  const id = address.query.get("id");
  return (
    <Split chosen={id} back={linkTo("preferences")} list={<RuleList chosen={id} />}>
      {id === null ? (
        <Empty title="What it has learned">Choose a rule to see your words behind it.</Empty>
      ) : (
        <Rule id={id} />
      )}
    </Split>
  );
}

function RuleList({ chosen }: { chosen: string | null }) {
  const reply = useReply<Replies["preferences"]>("preferences");
  const slugOf = (id: string | null) => id?.replace(/^(pref|ret)-/, "");
  const rowOf = (rule: Replies["preferences"]["rules" | "retired"][number]) => (
    <Row
      key={rule.id}
      href={linkTo("preferences", { id: rule.id })}
      isCurrent={slugOf(rule.id) === slugOf(chosen)}
      title={rule.principle}
    >
      <span>{rule.topic}</span>
      {"pinned" in rule && rule.pinned && <Badge state="pinned" />}
    </Row>
  );
  return (
    <>
      <header class="bar">
        <h1>Preferences</h1>
      </header>
      <Await reply={reply}>
        {({ rules, pending, retired }) => (
          <>
            {rules.length + pending.length + retired.length === 0 && (
              <Empty title="No rule yet">
                With learn: true, a correction that you give three times becomes a rule.
              </Empty>
            )}
            {Object.entries(STATES).map(([state, title]) => (
              <Group
                key={state}
                title={title}
                rows={[...rules, ...retired].filter(({ status }) => status === state).map(rowOf)}
              />
            ))}
            <Group
              title="Not yet rules"
              rows={pending.map(({ topic, principle, signals }) => (
                <li key={topic} class="row">
                  <span class="title">{principle}</span>
                  <span class="meta">
                    {topic}, heard {signals === 1 ? "once" : `${signals} times`}
                  </span>
                </li>
              ))}
            />
          </>
        )}
      </Await>
    </>
  );
}

function Rule({ id }: { id: string }) {
  const reply = useReply<Replies["rule"]>(`preferences/${encodeURIComponent(id)}`);
  return (
    <Await reply={reply}>
      {({ preference, signals, evidence }) => (
        <div class="page">
          <h2>{preference.principle}</h2>
          <RuleStatus rule={preference} />
          <section>
            <h3>What was said</h3>
            {signals.length === 0 && <p class="hint">Its signals are no longer in Brain/.</p>}
            {signals.map(({ id, raw, principle, created_at }) => (
              <blockquote key={id}>
                <p>{raw ?? principle}</p>
                <span class="meta">
                  <Time at={created_at} />
                </span>
              </blockquote>
            ))}
          </section>
          <section>
            <h3>Where it was used</h3>
            {evidence.length === 0 && <p class="hint">Nowhere yet.</p>}
            <ul class="lines">
              {evidence
                .slice(-20)
                .reverse()
                .map((one) => (
                  <li key={one}>
                    <span>
                      <Badge state={one.result} />{" "}
                      <a href={linkTo("search", { ref: one.artifact.replace(/^\[\[|\]\]$/g, "") })}>{one.artifact}</a>
                    </span>
                    <Time at={one.timestamp} />
                  </li>
                ))}
            </ul>
          </section>
        </div>
      )}
    </Await>
  );
}

function RuleStatus({ rule }: { rule: Replies["rule"]["preference"] }) {
  const badge = <Badge state={rule.status} label={STATES[rule.status]} />;
  if (rule.status === "retired")
    return (
      <p class="meta">
        {badge} {rule.user_rejected_reason ?? rule.retired_reason} <Time at={rule.retired_at} />
      </p>
    );
  const path = `preferences/${encodeURIComponent(rule.id)}`;
  return (
    <>
      <p class="meta">
        {badge}{" "}
        <span>
          Applied {rule.applied_count}, violated {rule.violated_count}, {rule.confidence} confidence
        </span>
      </p>
      <div class="choice">
        <Action path={`${path}/${rule.pinned ? "unpin" : "pin"}`} label={rule.pinned ? "Unpin" : "Pin"} />
        <span>A pinned rule stays, however rarely it is used.</span>
      </div>
      <div class="choice">
        <Action path={`${path}/reject`} label="Reject" question={`Reject “${rule.principle}” for good?`} />
        <span>The rule ends, and its topic is never learned again.</span>
      </div>
    </>
  );
}

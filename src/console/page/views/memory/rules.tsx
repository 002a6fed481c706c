import { ListChecks } from "lucide-preact";
import type { Preferences } from "../../../routes/preferences.ts";
import { sentence } from "../../../sentences.ts";
import { Badge } from "../../components/badge.tsx";
import { Row } from "../../components/row.tsx";
import { Split } from "../../components/split.tsx";
import { Await, Empty, Notice } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo } from "../../urls.ts";
import { RuleDetail } from "./rule.tsx";
import { STATES, times } from "./rule-wording.ts";

/** A rule keeps this when it retires. */
const slugOf = (id: string | null) => id?.replace(/^(pref|ret)-/, "");

export function RulesTab({ chosen, learns }: { chosen: string | null; learns: boolean }) {
  const reply = useReply<Preferences>("preferences");
  const list = <Await reply={reply}>{(all) => <RuleList all={all} chosen={chosen} learns={learns} />}</Await>;
  return (
    <Split head={null} list={list} listName="rules" chosen={chosen}>
      {chosen === null ? (
        <Empty icon={ListChecks} title="How you like things done">
          Choose a rule to see what you said that taught it, and where it was used.
        </Empty>
      ) : (
        <RuleDetail id={chosen} />
      )}
    </Split>
  );
}

function RuleList({ all, chosen, learns }: { all: Preferences; chosen: string | null; learns: boolean }) {
  const { pending, threshold, warnings } = all;
  const rules = [...all.rules, ...all.retired];
  const group = (status: string) => <Group rules={rules.filter((rule) => rule.status === status)} chosen={chosen} />;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="doubt">
          {sentence(warning)}
        </Notice>
      ))}
      {rules.length + pending.length === 0 && (
        <Empty title="No rules yet">
          A correction that you give {times(threshold)} becomes a rule
          {learns ? "." : ", once an assistant has learn: true in bf.yaml."}
        </Empty>
      )}
      {group("confirmed")}
      {group("unconfirmed")}
      {pending.length > 0 && <Pending {...all} />}
      {group("quarantine")}
      {group("retired")}
    </>
  );
}

function Group({ rules, chosen }: { rules: Preferences["rules" | "retired"][number][]; chosen: string | null }) {
  if (!rules[0]) return null;
  return (
    <section>
      <h2 class="label">{STATES[rules[0].status].label}</h2>
      <ul class="rows">
        {rules.map((rule) => (
          <Row
            key={rule.id}
            href={linkTo("memory", { tab: "rules", id: rule.id })}
            isCurrent={slugOf(rule.id) === slugOf(chosen)}
            title={rule.principle}
          >
            <span>{rule.topic}</span>
            {rule.scope && <Badge>For {rule.scope}</Badge>}
            {"pinned" in rule && rule.pinned && <Badge tone="busy">Pinned</Badge>}
          </Row>
        ))}
      </ul>
    </section>
  );
}

function Pending({ pending, threshold }: Preferences) {
  return (
    <section>
      <h2 class="label">Not yet rules</h2>
      <ul class="rows">
        {pending.map(({ topic, principle, agreeing, opposing }) => (
          <li key={topic} class="row">
            <span class="title">{principle}</span>
            <span class="meta">
              Heard {times(agreeing)}
              {opposing > 0 && `, and the opposite ${times(opposing)}`}.
              {agreeing - opposing < threshold && ` It needs ${threshold - agreeing + opposing} more.`}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

import type { Spending } from "../../../routes/agenda.ts";
import { sentence } from "../../../sentences.ts";
import { Page, Section } from "../../components/page.tsx";
import { Await, Notice } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { counted, dollars } from "../../words.ts";
import { History } from "./history.tsx";
import { Meters } from "./meters.tsx";

const inWords = ({ runs, usd }: Spending["today"]) => `${dollars(usd)}, ${counted(runs, "run")}`;

export function SpendingPage() {
  return (
    <Page name="agenda spending">
      <Await reply={useReply<Spending>("spending")}>
        {(spending) => (
          <>
            <Totals {...spending} />
            <History days={spending.days} />
            {spending.agents.length > 0 && <ByAssistant {...spending} />}
            <p class="hint">
              Costs are as the agent CLI reports them, and some report none. A budget applies to one day, and is set by{" "}
              <code>budget</code> in bf.yaml, at its top or on an assistant.
            </p>
          </>
        )}
      </Await>
    </Page>
  );
}

/** Fills a wide screen while nothing is chosen. */
export function SpendingGlance() {
  const { data } = useReply<Spending>("spending");
  if (!data) return null;
  return (
    <Page name="agenda glance">
      <Totals {...data} />
      <History days={data.days} />
    </Page>
  );
}

function Totals({ today, month, budget, refusal, days }: Spending) {
  const daysSoFar = Number(days.at(-1)?.day.slice(-2));
  return (
    <>
      <Refusal reason={refusal} />
      <div class="totals">
        <div class="card">
          <Total title="Spent today" spent={today} />
          {budget ? <Meters spent={today} budget={budget} /> : <p class="hint">No budget is set.</p>}
        </div>
        <div class="card">
          <Total title="Spent this month" spent={month} />
          {month.usd > 0 && <p class="hint">{dollars(month.usd / daysSoFar)} a day on average</p>}
        </div>
      </div>
    </>
  );
}

function Total({ title, spent }: { title: string; spent: Spending["today"] }) {
  return (
    <div>
      <h2 class="label">{title}</h2>
      <p class="hint">
        <strong class="amount">{dollars(spent.usd)}</strong> {counted(spent.runs, "run")}
      </p>
    </div>
  );
}

function Refusal({ reason }: { reason: string | null }) {
  return reason ? <Notice tone="doubt">{sentence(reason)} It starts over at midnight.</Notice> : null;
}

function ByAssistant({ agents }: Spending) {
  return (
    <Section title="By assistant">
      <ul class="lines">
        {agents.map(({ name, today, month, budget, refusal }) => (
          <li key={name} class="stack">
            <div>
              <strong>{name}</strong>
              <p class="meta">
                <span>Today {inWords(today)}.</span>
                <span>This month {inWords(month)}.</span>
              </p>
            </div>
            {budget && <Meters spent={today} budget={budget} />}
            <Refusal reason={refusal} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

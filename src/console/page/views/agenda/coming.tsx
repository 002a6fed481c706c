import { CalendarDays } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { ComingDays, Plans } from "../../../routes/agenda.ts";
import { changed, type PageAddress, replaceAddress } from "../../address.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Section } from "../../components/page.tsx";
import { Await, Empty } from "../../components/states.tsx";
import { usePages } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";
import { dayOf, fullDay, nearDay } from "./clock.ts";
import { EntryRow } from "./entry-row.tsx";
import { NotRunning } from "./not-running.tsx";

export function Coming({ address, data }: { address: PageAddress; data: Plans }) {
  const from = address.query.get("from");
  const list = usePages<ComingDays>(withQuery("agenda/days", { from }), { keepsLast: true });
  const today = dayOf(data.now);
  const isEmpty = list.data?.[0]?.days.length === 0;
  useEffect(() => void (list.data && list.reload()), [today]);
  return (
    <>
      <NotRunning {...data} />
      {(from !== null || !isEmpty) && <FirstDay address={address} today={today} />}
      <Await reply={list}>
        {(pages) =>
          pages
            .flatMap(({ days }) => days)
            .map(({ day, entries }) => (
              <Section key={day} title={<DayTitle day={day} now={data.now} />}>
                <ul class="rows">
                  {entries.map((entry) => (
                    <EntryRow key={`${entry.path} ${entry.first}`} entry={entry} address={address} />
                  ))}
                </ul>
              </Section>
            ))
        }
      </Await>
      {isEmpty && (
        <Empty icon={CalendarDays} title={from === null ? "Nothing is coming" : "Nothing from that day on"}>
          Ask your assistant in a chat, as in “Every weekday at 8, tell me what is in my calendar”.
        </Empty>
      )}
      <ShowMore list={list} label="Show later days" />
    </>
  );
}

function DayTitle({ day, now }: { day: string; now: string }) {
  const near = nearDay(day, now);
  return (
    <>
      {near && <strong class="near-day">{near} · </strong>}
      {fullDay(day)}
    </>
  );
}

function FirstDay({ address, today }: { address: PageAddress; today: string }) {
  function choose({ value, validity }: HTMLInputElement): void {
    // While a year is being typed, it is one in the past.
    if (validity.valid) replaceAddress(changed(address, { from: value > today ? value : null }));
  }
  return (
    <label class="first-day hint">
      Show from
      <input
        type="date"
        min={today}
        max="2999-12-31"
        defaultValue={address.query.get("from") ?? today}
        onChange={({ currentTarget }) => choose(currentTarget)}
      />
    </label>
  );
}

import { Activity as ActivityIcon, SearchX } from "lucide-preact";
import type { ActivityRow } from "../../../activity/rows.ts";
import type { Activity } from "../../../routes/activity.ts";
import type { PageAddress } from "../../address.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Await, Empty } from "../../components/states.tsx";
import { dayHeading } from "../../components/time.tsx";
import { type Paged, usePages } from "../../data/replies.ts";
import { linkTo, withQuery } from "../../urls.ts";
import { matchesFound } from "../../words.ts";
import { ItemRows } from "./item-rows.tsx";

type Props = { address: PageAddress };

const FILTERS = ["q", "state", "assistant", "kind"];

const rowsOf = (list: Paged<Activity>) => list.data?.flatMap((page) => page.rows) ?? [];

export function ItemList({ address }: Props) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, address.query.get(name) || null]));
  if (Object.values(filters).every((value) => value === null)) return <Everything address={address} />;
  return <Matches address={address} path={withQuery("activity", filters)} />;
}

function Everything({ address }: Props) {
  const urgent = usePages<Activity>("activity?state=needs-you");
  const others = usePages<Activity>("activity?state=other");
  const isUrgent = rowsOf(urgent).length > 0;
  return (
    <Await reply={urgent.data ? others : urgent}>
      {() => (
        <>
          {isUrgent && <Group title="Needs you" rows={rowsOf(urgent)} address={address} />}
          <ShowMore list={urgent} label="Show more that need you" />
          {!isUrgent && rowsOf(others).length === 0 && (
            <Empty icon={ActivityIcon} title="Nothing has run yet">
              Every run and every message that is sent appears here, and stays for 35 days.
            </Empty>
          )}
          <Days list={others} address={address} />
        </>
      )}
    </Await>
  );
}

function Matches({ address, path }: Props & { path: string }) {
  const list = usePages<Activity>(path);
  const { length } = rowsOf(list);
  return (
    <>
      <p class={length > 0 ? "matches hint" : "unseen"} role="status">
        {list.data && matchesFound(length, list.hasMore)}{" "}
        {length > 0 && <a href={linkTo("activity")}>Show everything</a>}
      </p>
      <Await reply={list}>
        {() =>
          length > 0 ? (
            <Days list={list} address={address} />
          ) : (
            <Empty icon={SearchX} title="Nothing matches">
              Everything that is still kept was searched. <a href={linkTo("activity")}>Show everything</a>
            </Empty>
          )
        }
      </Await>
    </>
  );
}

function Days({ list, address }: Props & { list: Paged<Activity> }) {
  const days = new Map<string, ActivityRow[]>();
  for (const row of rowsOf(list)) {
    const day = dayHeading(row.created);
    days.set(day, [...(days.get(day) ?? []), row]);
  }
  return (
    <>
      {[...days].map(([day, rows]) => (
        <Group key={day} title={day} rows={rows} address={address} isOfOneDay />
      ))}
      <ShowMore list={list} label="Show older" />
    </>
  );
}

function Group({ title, ...rest }: Props & { title: string; rows: ActivityRow[]; isOfOneDay?: boolean }) {
  return (
    <section>
      <h2 class="label">{title}</h2>
      <ItemRows {...rest} />
    </section>
  );
}

import { useState } from "preact/hooks";
import type { Replies } from "../../replies.ts";
import { linkTo, type PageAddress } from "../address.ts";
import { Await, Empty, Time } from "../parts.tsx";
import { useReply, withQuery } from "../server.ts";
import { Group, PAGE_ROWS, Row, ShowMore, Split } from "../split.tsx";
import { type Entry, Item, isAsking, StateBadge, titleOf } from "./item.tsx";

const UNDER_WAY = ["queued", "running", "pending", "sending"];

export function Queue({ address, overview }: { address: PageAddress; overview?: Replies["overview"] }) {
  const id = address.query.get("id");
  const attention = overview?.attention ?? [];
  return (
    <Split chosen={id} back={linkTo("queue")} list={<QueueList chosen={id} />}>
      {id !== null && <Item id={id} />}
      {id === null && overview && attention.length === 0 && (
        <Empty title="All is well">Choose a job to see its prompt, output, hooks and cost.</Empty>
      )}
      {id === null && attention.length > 0 && (
        <div class="page">
          <h2>What needs attention</h2>
          <ul class="notes">
            {attention.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
          {overview?.stuck ? <p class="hint">Open a job or a send in the list to retry or cancel it here.</p> : null}
        </div>
      )}
    </Split>
  );
}

function QueueList({ chosen }: { chosen: string | null }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const reply = useReply<Replies["queue"]>(withQuery("queue", { limit }));
  const rowOf = (entry: Entry) => (
    <Row key={entry.id} href={linkTo("queue", { id: entry.id })} isCurrent={entry.id === chosen} title={titleOf(entry)}>
      <StateBadge entry={entry} />
      <code>{entry.id.slice(0, 8)}</code>
      <Time at={entry.updated} />
    </Row>
  );
  return (
    <>
      <header class="bar">
        <h1>Queue</h1>
      </header>
      <Await reply={reply}>
        {({ jobs, deliveries }) => {
          const open = [...jobs, ...deliveries];
          const underWay = open.filter((entry) => UNDER_WAY.includes(entry.state) && !isAsking(entry));
          const finished = jobs.filter(({ state, advice }) => !advice && !UNDER_WAY.includes(state));
          return (
            <>
              {open.length === 0 && <Empty title="The queue is empty">Every run and every send appears here.</Empty>}
              <Group title="Needs you" rows={open.filter((entry) => entry.advice || isAsking(entry)).map(rowOf)} />
              <Group title="Under way" rows={underWay.map(rowOf)} />
              <Group title="Finished" rows={finished.map(rowOf)} />
              {jobs.length === limit && <ShowMore limit={limit} setLimit={setLimit} />}
            </>
          );
        }}
      </Await>
    </>
  );
}

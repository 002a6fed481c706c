import type { ActivityRow } from "../../../activity/rows.ts";
import { changed, type PageAddress } from "../../address.ts";
import { Marked } from "../../components/marked.tsx";
import { Row } from "../../components/row.tsx";
import { RunBadge, SendBadge } from "../../components/state-badge.tsx";
import { Hour, Time } from "../../components/time.tsx";

interface Props {
  rows: ActivityRow[];
  address: PageAddress;
  /** A heading names their day. */
  isOfOneDay?: boolean;
  /** In a long list, what went well needs no badge. */
  showsDone?: boolean;
}

export function ItemRows({ rows, address, isOfOneDay, showsDone }: Props) {
  return (
    <ul class="rows">
      {rows.map((row) => (
        <Row
          key={row.id}
          href={changed(address, { id: row.id })}
          isCurrent={row.id === address.query.get("id")}
          title={<Marked stretches={row.title} />}
          aside={isOfOneDay ? <Hour at={row.created} /> : <Time at={row.created} isBrief />}
          excerpt={row.excerpt.length > 0 && <Marked stretches={row.excerpt} />}
        >
          {(showsDone || (row.state !== "done" && row.state !== "delivered")) && <State row={row} />}
          <span>{row.about}</span>
        </Row>
      ))}
    </ul>
  );
}

function State({ row }: { row: ActivityRow }) {
  return row.type === "job" ? <RunBadge state={row.state} /> : <SendBadge state={row.state} />;
}

import { Activity } from "lucide-preact";
import { changed, type PageAddress } from "../../address.ts";
import { Split } from "../../components/split.tsx";
import { Empty } from "../../components/states.tsx";
import { ItemDetail } from "./item-detail.tsx";
import { ItemList } from "./item-list.tsx";
import { ListHead } from "./list-head.tsx";

export function ActivityView({ address }: { address: PageAddress }) {
  const id = address.query.get("id");
  return (
    <Split
      head={<ListHead address={address} />}
      list={<ItemList address={address} />}
      listName={changed(address, { id: null })}
      chosen={id}
    >
      {id === null ? (
        <Empty icon={Activity} title="What it did, and why">
          Choose a run to see what was asked, each tool call and who allowed it, what changed and what it cost.
        </Empty>
      ) : (
        <ItemDetail id={id} address={address} />
      )}
    </Split>
  );
}

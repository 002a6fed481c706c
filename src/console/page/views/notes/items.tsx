import { FolderOpen, SearchX } from "lucide-preact";
import type { List } from "../../../notes/lists.ts";
import { sentence } from "../../../sentences.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Await, Empty, Notice } from "../../components/states.tsx";
import type { Paged } from "../../data/replies.ts";
import { counted } from "../../words.ts";
import { ItemRow } from "./item-row.tsx";
import type { Shown } from "./place.ts";

interface Props {
  list: Paged<List>;
  shown: Shown;
  chosen: string | null;
}

export function Items({ list, shown, chosen }: Props) {
  return (
    <Await reply={list}>
      {(pages) => {
        // Something new pushes the end of one page onto the next.
        const items = [...new Map(pages.flatMap((page) => page.items).map((item) => [item.ref, item])).values()];
        return (
          <>
            <Warnings warnings={[...new Set(pages.flatMap((page) => page.warnings))]} />
            <p class="unseen" role="status">
              {shown.q && `${counted(items.length, "result")}${list.hasMore ? ", and more" : ""}`}
            </p>
            {items.length === 0 && <Nothing {...shown} />}
            <ul class="rows note-rows">
              {items.map((item) => (
                <ItemRow key={item.ref} item={item} shown={shown} isCurrent={item.ref === chosen} />
              ))}
            </ul>
            <ShowMore list={list} />
          </>
        );
      }}
    </Await>
  );
}

function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="doubt">
      {warnings.map((warning) => (
        <p key={warning}>{sentence(warning)}</p>
      ))}
    </Notice>
  );
}

function Nothing({ q, folder }: Shown) {
  if (q) {
    return (
      <Empty icon={SearchX} title="Nothing matches">
        Try other words, or the start of one with a star, as in insur*.
      </Empty>
    );
  }
  if (folder) return <Empty icon={FolderOpen} title="No notes here" />;
  return <Empty title="Nothing yet">Notes, collected records and answers appear here, newest first.</Empty>;
}

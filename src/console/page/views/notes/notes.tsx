import { BookOpen } from "lucide-preact";
import type { List } from "../../../notes/lists.ts";
import { go, type PageAddress } from "../../address.ts";
import { Bar } from "../../components/page.tsx";
import { SearchBox } from "../../components/search-box.tsx";
import { Split } from "../../components/split.tsx";
import { Empty } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { usePages } from "../../data/replies.ts";
import { linkTo, withQuery } from "../../urls.ts";
import { FolderPath } from "./folder-path.tsx";
import { Items } from "./items.tsx";
import { placeOf, type Shown } from "./place.ts";
import { Reading } from "./reading.tsx";
import { useReloadOnFocus } from "./reload-on-focus.ts";

export function NotesView({ address }: { address: PageAddress }) {
  const place = placeOf(address);
  const { shown, ref } = place;
  const path = pathOf(shown);
  const list = usePages<List>(path, { isLive: false });
  useReloadOnFocus(list.reload);

  function search(words: string): void {
    go(linkTo("notes", { q: words || null, folder: shown.folder }));
    if (words === shown.q) list.reload();
  }

  const tabs = [
    { label: "New", href: linkTo("notes"), isCurrent: shown.folder === null },
    { label: "Folders", href: linkTo("notes", { folder: "." }), isCurrent: shown.folder !== null },
  ];
  const head = (
    <>
      <Bar title="Notes" />
      <SearchBox label="Search notes and records" words={shown.q ?? ""} onSearch={search} />
      {!shown.q && <Tabs label="Lists" tabs={tabs} />}
      {!shown.q && shown.folder && <FolderPath folder={shown.folder} above={list.data?.[0]?.above} />}
    </>
  );
  return (
    <Split head={head} list={<Items list={list} shown={shown} chosen={ref} />} listName={path} chosen={ref}>
      {ref === null ? (
        <Empty icon={BookOpen} title="What your assistant can look up">
          Your notes, the mail and events that it has collected, and its past answers.
        </Empty>
      ) : (
        <Reading place={{ ...place, ref }} />
      )}
    </Split>
  );
}

function pathOf({ q, folder }: Shown): string {
  return q ? withQuery("notes/search", { q }) : withQuery("notes/list", { ref: folder ?? "..now" });
}

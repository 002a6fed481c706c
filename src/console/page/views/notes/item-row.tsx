import { Folder } from "lucide-preact";
import type { Listed } from "../../../notes/lists.ts";
import { Row } from "../../components/row.tsx";
import { Time } from "../../components/time.tsx";
import { linkTo } from "../../urls.ts";
import { findMatches, type Span } from "./matches.ts";
import { folderOf, type Shown, sourceOf } from "./place.ts";

/** How much of an excerpt may stand before its first match, for that to be in sight. */
const LEAD = 30;

export function ItemRow({ item, shown, isCurrent }: { item: Listed; shown: Shown; isCurrent: boolean }) {
  const { ref, kind, title, time, excerpt, matches = [] } = item;
  if (item.isFolder) return <FolderRow item={item} />;
  const where = kind === "record" ? sourceOf(ref) : folderOf(ref);
  const details = [(shown.q || !shown.folder) && where, item.when, item.location, item.status].filter(Boolean);
  return (
    <Row
      href={linkTo("notes", { ...shown, ref })}
      isCurrent={isCurrent}
      title={marked(title, findMatches(title, matches))}
      aside={time && !item.when && <Time at={time} isBrief />}
      excerpt={excerpt && excerpt !== title && fromFirstMatch(excerpt, matches)}
    >
      {details.join(" · ")}
    </Row>
  );
}

function FolderRow({ item: { ref, title } }: { item: Listed }) {
  const name = (
    <span class="with-icon">
      <Folder />
      {title.replace(/\/$/, "")}
    </span>
  );
  return <Row href={linkTo("notes", { folder: ref })} isCurrent={false} title={name} />;
}

function fromFirstMatch(excerpt: string, matches: string[][]) {
  const first = findMatches(excerpt, matches)[0]?.start ?? 0;
  const lead = excerpt.slice(Math.max(0, first - LEAD), first).replace(/^\S*\s|^[\udc00-\udfff]/, "");
  const text = first > LEAD ? `…${lead}${excerpt.slice(first)}` : excerpt;
  return marked(text, findMatches(text, matches));
}

function marked(text: string, spans: Span[]) {
  const parts = spans.flatMap(({ start, end }, index) => [
    text.slice(spans[index - 1]?.end ?? 0, start),
    <mark key={start}>{text.slice(start, end)}</mark>,
  ]);
  return [...parts, text.slice(spans.at(-1)?.end ?? 0)];
}

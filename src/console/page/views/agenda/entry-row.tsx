import type { ComingDays } from "../../../routes/agenda.ts";
import { capitalised } from "../../../sentences.ts";
import { changed, type PageAddress } from "../../address.ts";
import { counted } from "../../words.ts";
import { deviceTime, hourOf } from "./clock.ts";
import { excerptOf, kindOf, titleOf } from "./plan-words.ts";

type Entry = ComingDays["days"][number]["entries"][number];

export function EntryRow({ entry, address }: { entry: Entry; address: PageAddress }) {
  const { path, first } = entry;
  const { label, Icon } = kindOf(entry);
  const device = deviceTime(first);
  const excerpt = excerptOf(entry);
  return (
    <li>
      <a
        class="row entry"
        href={changed(address, { id: path })}
        aria-current={address.query.get("id") === path || undefined}
      >
        <time dateTime={first}>{hourOf(first)}</time>
        <span class="title">{titleOf(entry)}</span>
        {excerpt && <span class="excerpt">{excerpt}</span>}
        <span class="meta with-icon">
          <Icon />
          <span>{[label, repeatsOf(entry), device].filter(Boolean).join(" · ")}</span>
        </span>
      </a>
    </li>
  );
}

function repeatsOf({ when, count, last, isGated }: Entry): string | undefined {
  if (!when) return undefined;
  const times = count > 1 ? `, ${counted(count, "time")} until ${hourOf(last)}` : "";
  return `${capitalised(when)}${times}${isGated ? ", if there is something new" : ""}`;
}

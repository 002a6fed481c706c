import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Children } from "./parts.tsx";

interface SplitProps extends Children {
  list: ComponentChildren;
  chosen: string | null;
  back: string;
}

/** A list beside what is chosen in it. A phone shows one of the two. */
export function Split({ list, children, chosen, back }: SplitProps) {
  const { split, detail } = useFocusOnChoice(chosen);
  return (
    <div class={`split ${chosen === null ? "" : "open"}`} ref={split}>
      <div class="list">{list}</div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="detail" ref={detail} tabIndex={0} key={chosen}>
        <a class="back" href={back}>
          ← Back
        </a>
        {children}
      </div>
    </div>
  );
}

/** The focus goes to what was chosen, and on the way back to its row. */
function useFocusOnChoice(chosen: string | null) {
  const split = useRef<HTMLDivElement>(null);
  const detail = useRef<HTMLDivElement>(null);
  const row = useRef<HTMLElement | null | undefined>(null);
  useLayoutEffect(() => {
    if (chosen !== null) {
      row.current = split.current?.querySelector<HTMLElement>(".row[aria-current]");
      detail.current?.focus();
    } else if (document.activeElement === document.body) row.current?.focus();
  }, [chosen]);
  return { split, detail };
}

type RowProps = Children & { href: string; isCurrent: boolean; title: ComponentChildren };

export function Row({ href, isCurrent, title, children }: RowProps) {
  return (
    <li>
      <a class="row" href={href} aria-current={isCurrent || undefined}>
        <span class="title">{title}</span>
        <span class="meta">{children}</span>
      </a>
    </li>
  );
}

/** Nothing, when it has no rows. */
export function Group({ title, rows }: { title: string; rows: ComponentChildren[] }) {
  return rows.length === 0 ? null : (
    <section>
      <h2 class="group">{title}</h2>
      <ul class="rows">{rows}</ul>
    </section>
  );
}

export const PAGE_ROWS = 50;
const MOST_ROWS = 1000;

/** Nothing, once the list is as long as the server allows. */
export function ShowMore({ limit, setLimit }: { limit: number; setLimit(limit: number): void }) {
  return limit >= MOST_ROWS ? null : (
    <button type="button" class="more" onClick={() => setLimit(limit + PAGE_ROWS)}>
      Show more
    </button>
  );
}

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Children } from "./children.ts";
import { useKeptScroll } from "./kept-scroll.ts";

interface Props extends Children {
  /** Stays above the list: its bar, its search and its filters. */
  head: ComponentChildren;
  list: ComponentChildren;
  /** Stands for the list with its search and filters, whose place is kept. */
  listName: string;
  /** Stands for what the children show. Null when nothing is chosen. */
  chosen: string | null;
}

/** A list beside what is chosen in it. A phone shows one of the two. */
export function Split({ head, list, listName, chosen, children }: Props) {
  const scroll = useKeptScroll(listName, chosen === null);
  const { split, detail } = useFocusOnChoice(chosen);
  return (
    <div class={chosen === null ? "split" : "split open"} ref={split}>
      <div class="list" tabIndex={-1}>
        {head}
        <div class="scrolls" {...scroll}>
          {list}
        </div>
      </div>
      <div class="detail" ref={detail} tabIndex={-1} key={chosen}>
        {children}
      </div>
    </div>
  );
}

/** The focus goes to what was chosen, and on the way back to its row, or to the list if that row is gone. */
function useFocusOnChoice(chosen: string | null) {
  const split = useRef<HTMLDivElement>(null);
  const detail = useRef<HTMLDivElement>(null);
  /** Null until something has been chosen. */
  const row = useRef<HTMLElement | null | undefined>(null);
  useLayoutEffect(() => {
    if (chosen !== null) {
      row.current = split.current?.querySelector<HTMLElement>(".row[aria-current]") ?? undefined;
      if (!detail.current?.contains(document.activeElement)) detail.current?.focus();
    } else if (row.current !== null && document.activeElement === document.body) {
      const target = row.current?.isConnected ? row.current : split.current?.querySelector<HTMLElement>(".list");
      target?.focus({ preventScroll: true });
    }
  }, [chosen]);
  return { split, detail };
}

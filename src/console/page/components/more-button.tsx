import type { Paged } from "../data/replies.ts";
import type { Children } from "./children.ts";
import { useFocusKept } from "./focus-kept.ts";

/** Goes on with a list, and disappears at its end. */
export function MoreButton({ isBusy, onClick, children }: Children & { isBusy?: boolean; onClick(): void }) {
  return (
    <button type="button" ref={useFocusKept()} class="more" aria-disabled={isBusy} onClick={onClick}>
      {children}
    </button>
  );
}

export function ShowMore({ list, label = "Show more" }: { list: Paged<unknown>; label?: string }) {
  if (!list.hasMore) return null;
  return (
    <MoreButton isBusy={list.isLoadingMore} onClick={list.loadMore}>
      {label}
    </MoreButton>
  );
}

import { useEffect, useState } from "preact/hooks";
import { linkTo } from "./urls.ts";

// Where the reader is, kept after the `#` so that Back and a reload work.

export interface PageAddress {
  view: string;
  query: URLSearchParams;
}

/** The views' names in 0.1.0, which bookmarks still hold. */
const FORMER_NAMES: Record<string, string> = { queue: "activity", preferences: "memory", search: "notes" };

/** The present address with some of its query changed. Null removes a name. */
export function changed({ view, query }: PageAddress, changes: Record<string, string | null>): string {
  return linkTo(view, { ...Object.fromEntries(query), ...changes });
}

/** How many of the console's own addresses lie behind this one in the tab's history. */
let depth: number = history.state?.depth ?? 0;
let wasVisited = false;
history.replaceState({ depth }, "");
addEventListener("hashchange", () => {
  wasVisited = history.state !== null;
  depth = history.state?.depth ?? depth + 1;
  history.replaceState({ depth }, "");
});

export const canGoBack = () => depth > 0;

/** Whether Back or Forward led to this address. */
export const isReturn = () => wasVisited;

/** The browser's own event would come later, and keys that are pressed meanwhile would go to what was left. */
export function go(href: string): void {
  if (href === location.hash) return;
  history.pushState(null, "", href);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Back will not return to the address that this replaces. */
export function replaceAddress(href: string): void {
  history.replaceState({ depth }, "", href);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function usePageAddress(): PageAddress {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [view = "", ...query] = hash.slice(1).split("?");
  return { view: FORMER_NAMES[view] ?? view, query: new URLSearchParams(query.join("?")) };
}

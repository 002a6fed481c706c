import { useEffect, useState } from "preact/hooks";

// Where the reader is, kept after the `#` so that Back and a reload work.

export interface PageAddress {
  view: string;
  query: URLSearchParams;
}

export function linkTo(view: string, query: Record<string, string> = {}): string {
  const text = new URLSearchParams(query).toString();
  return `#${view}${text && `?${text}`}`;
}

export function usePageAddress(): PageAddress {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [view = "", query] = hash.slice(1).split("?");
  return { view, query: new URLSearchParams(query) };
}

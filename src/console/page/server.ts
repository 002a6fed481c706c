import { useEffect, useState } from "preact/hooks";

// The page's side of the server: requests, and the events that say when to repeat them.

const token = new URLSearchParams(location.search).get("token") ?? "";
const listeners = new Set<() => void>();

export async function request<Reply>(path: string, body?: object): Promise<Reply> {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { headers: { Authorization: `Bearer ${token}` }, ...sending }).catch(
    () => {
      throw new Error("bf watch is not answering");
    },
  );
  const text = await response.text();
  if (response.ok) return JSON.parse(text);
  throw new Error(text.startsWith("{") ? JSON.parse(text).error : text);
}

export function withQuery(path: string, query: Record<string, string | number>): string {
  return `${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`;
}

export function refresh(): void {
  for (const listener of listeners) listener();
}

export interface Loaded<Reply> {
  data?: Reply;
  error?: string;
}

/** A reply that follows the server's changes, unless `isLive` is false. What is shown stays while the next one loads. */
export function useReply<Reply>(path: string, isLive = true): Loaded<Reply> {
  const [loaded, setLoaded] = useState<Loaded<Reply> & { path?: string }>({});
  useEffect(() => {
    let state: "idle" | "loading" | "stale" | "gone" = "idle";
    const keep = (next: Loaded<Reply>) =>
      state !== "gone" && setLoaded((last) => ({ ...(last.path === path && { data: last.data }), ...next, path }));
    function finish() {
      const isStale = state === "stale";
      if (state !== "gone") state = "idle";
      if (isStale) load();
    }
    function load() {
      const isBusy = state !== "idle";
      state = isBusy ? "stale" : "loading";
      if (isBusy) return;
      request<Reply>(path)
        .then(
          (data) => keep({ data }),
          ({ message }) => keep({ error: message }),
        )
        .finally(finish);
    }
    load();
    if (isLive) listeners.add(load);
    return () => {
      state = "gone";
      listeners.delete(load);
    };
  }, [path, isLive]);
  // More of the same list is not another page.
  const base = (one = "") => one.replace(/\?limit=\d+$/, "");
  return base(loaded.path) === base(path) ? loaded : {};
}

/** Whether the server is reachable. */
export function useConnection(): boolean {
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    function connect() {
      const events = new EventSource(withQuery("/api/events", { token }));
      events.onmessage = refresh;
      events.onopen = () => {
        setConnected(true);
        refresh();
      };
      events.onerror = () => {
        setConnected(false);
        events.close();
        setTimeout(connect, 1000);
      };
    }
    connect();
    // Files change without an event, such as a rule that was edited elsewhere.
    addEventListener("focus", refresh);
  }, []);
  return isConnected;
}

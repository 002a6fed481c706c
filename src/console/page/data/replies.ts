import { keepPreviousData, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/preact-query";
import { withQuery } from "../urls.ts";
import { request } from "./request.ts";

// What the server has answered is kept, so that Back shows a list at once, and is asked again when something changes.

const KEPT_FOR = 30 * 60_000;

const client = new QueryClient({
  // Watch is on this machine or behind a tunnel, so the browser's idea of being offline says nothing.
  defaultOptions: { queries: { retry: false, networkMode: "always", gcTime: KEPT_FOR, refetchOnWindowFocus: false } },
});

export interface Loaded<Reply> {
  data?: Reply;
  error?: Error | null;
}

interface Options {
  /** False for what is costly and does not change with the queue, such as a search. */
  isLive?: boolean;
  /** The last path's reply stays until this one's has come, as a list should while its filter changes. */
  keepsLast?: boolean;
}

const settingsOf = ({ isLive = true, keepsLast }: Options) => ({
  meta: { isLive },
  ...(keepsLast && { placeholderData: keepPreviousData }),
});

/** Asks nothing while `path` is null. */
export function useReply<Reply>(path: string | null, options: Options = {}): Loaded<Reply> & { reload(): void } {
  const queryFn = () => request<Reply>(path ?? "");
  const settings = { queryKey: [path], queryFn, enabled: path !== null, ...settingsOf(options) };
  const { data, error, refetch } = useQuery<Reply>(settings, client);
  return { data, error, reload: () => void refetch() };
}

/** A part of a list. Unless it is the last, `next` is the `cursor` that asks for the following part. */
export interface Part {
  next?: string | number | null;
}

export interface Paged<Reply> extends Loaded<Reply[]> {
  hasMore: boolean;
  isLoadingMore: boolean;
  loadMore(): void;
  reload(): void;
}

export function usePages<Reply extends Part>(path: string, options: Options = {}): Paged<Reply> {
  const query = useInfiniteQuery(
    {
      queryKey: [path, "pages"],
      queryFn: ({ pageParam }) => request<Reply>(withQuery(path, { cursor: pageParam })),
      initialPageParam: undefined as Part["next"],
      getNextPageParam: ({ next }: Reply) => next,
      ...settingsOf(options),
    },
    client,
  );
  return {
    data: query.data?.pages,
    error: query.error,
    hasMore: query.hasNextPage,
    isLoadingMore: query.isFetchingNextPage,
    // It takes the place of a refresh that is under way, which must then be made up for.
    loadMore: () => void query.fetchNextPage().then(refresh),
    reload: () => void query.refetch(),
  };
}

let underWay: Promise<void> = Promise.resolve();
let following: Promise<void> | undefined;

/** Asks again for all that is shown. Resolves once the page shows what was true when this was called. */
export function refresh(): Promise<void> {
  following ??= underWay.then(() => {
    following = undefined;
    underWay = askAgain();
    return underWay;
  });
  return following;
}

async function askAgain(): Promise<void> {
  const shown = client.getQueryCache().findAll({ type: "active" });
  const stale = shown.filter(({ meta, state }) => meta?.isLive || state.error);
  await Promise.allSettled(
    stale.map(async (query) => {
      // A reply that is on its way may be from before the change.
      if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
      await query.fetch();
    }),
  );
}

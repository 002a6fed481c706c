import { claimedDeliveries } from "../../queue/deliveries.ts";
import type { Item } from "../../queue/items.ts";
import { claimedJobs } from "../../queue/job-queries.ts";
import type { Needs } from "./context.ts";

/** The attempts whose owner died without recording them. */
export function abandoned({ store, processes }: Needs<"store" | "processes">) {
  const isAbandoned = ({ owner }: Item) => owner !== processes.self && !processes.isAlive(owner ?? "");
  return {
    jobs: claimedJobs(store).filter(isAbandoned),
    deliveries: claimedDeliveries(store).filter(isAbandoned),
  };
}

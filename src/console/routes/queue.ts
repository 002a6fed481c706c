import type { Context } from "hono";
import * as z from "zod";
import { type Found, itemDetail } from "../../queue/listing.ts";
import type { Tx } from "../../queue/store.ts";
import { requireAsSeen, retryItem } from "../../runtime/jobs/decisions.ts";
import { itemReport, queueReport } from "../../runtime/reports/questions.ts";
import { cancelAndTell, decide } from "../../runtime/service/resolve.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { bodyOf, idOf, limited, queryOf, type Router } from "./router.ts";

export type QueueItem = ReturnType<typeof itemReport>;

const seenSchema = z.object({ attempts: z.int().min(0).optional(), state: z.string().optional() });

export function queueRoutes(router: Router, runtime: Runtime): void {
  async function decideAsSeen(context: Context, decision: (tx: Tx, runtime: Runtime, item: Found) => Found) {
    const seen = await bodyOf(context, seenSchema);
    return decide(runtime, idOf(context), (tx, item) => {
      requireAsSeen(item, seen);
      return itemDetail(tx, decision(tx, runtime, item));
    });
  }
  router.get("/queue", (context) => queueReport(runtime.store, queryOf(context, limited).limit));
  router.get("/queue/:id", (context) => itemReport(runtime.store, idOf(context)));
  router.post("/queue/:id/retry", (context) => decideAsSeen(context, retryItem));
  router.post("/queue/:id/cancel", (context) => decideAsSeen(context, cancelAndTell));
}

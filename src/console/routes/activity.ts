import * as z from "zod";
import { agentsWithJobs, STANDINGS, TRIGGERS } from "../../queue/item-list.ts";
import type { Job } from "../../queue/jobs.ts";
import { type Found, findItem } from "../../queue/listing.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { callsOf } from "../../runtime/reports/calls.ts";
import { lastLinesOf, recipientOf } from "../../runtime/reports/job-words.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure, partsOf } from "../../system/failure.ts";
import { jobDetail, sendDetail } from "../activity/detail.ts";
import { ActivityList } from "../activity/list.ts";
import { count, idOf, queryOf, type Router } from "./router.ts";

export type Activity = Awaited<ReturnType<ActivityList["page"]>>;
export type ActivityItem = Awaited<ReturnType<typeof detailOf>>;
export type ActivityAssistants = { assistants: string[] };
export type Cause = ReturnType<typeof causeOf>;

const END = Number.MAX_SAFE_INTEGER;

const cursorSchema = z.object({ cursor: count(0, END) });
const listSchema = z.object({
  q: z.string().default(""),
  state: z.enum(STANDINGS).optional(),
  assistant: z.string().optional(),
  kind: z.enum([...TRIGGERS, "send"]).optional(),
  parent: z.string().optional(),
  cursor: z
    .string()
    .transform((text) => text.split(".").map(Number))
    .pipe(z.tuple([z.int(), z.int()]))
    .default([END, END]),
});

export function activityRoutes(router: Router, runtime: Runtime): void {
  const list = new ActivityList(runtime);
  router.get("/activity", (context) => list.page(queryOf(context, listSchema)));
  router.get("/activity-assistants", (): ActivityAssistants => ({ assistants: agentsWithJobs(runtime.store) }));
  router.get("/activity/:id", (context) => detailOf(runtime, idOf(context)));
  router.get("/activity/:id/cause", (context) => causeOf(runtime, idOf(context)));
  router.get("/activity/:id/calls", (context) =>
    callsOf(runtime.store, jobNamed(runtime, idOf(context)), queryOf(context, cursorSchema).cursor),
  );
}

async function detailOf(runtime: Needs<"brain" | "config" | "store">, id: string) {
  const { job, delivery } = lookUp(runtime, id);
  return job ? jobDetail(runtime, job) : sendDetail(runtime, delivery);
}

/** A link may outlast its item, and its reader has no terminal. */
function lookUp({ store }: Needs<"store">, id: string): Found {
  try {
    return findItem(store, id);
  } catch (error) {
    if (partsOf(error).code !== "unknown-id") throw error;
    throw new Failure("there is no such run or message; Activity keeps finished ones for 35 days");
  }
}

/** What a person needs to decide about an item, beyond its summary. */
function causeOf(runtime: Needs<"store" | "config">, id: string) {
  const { job, delivery } = lookUp(runtime, id);
  return { lastLines: job && lastLinesOf(runtime.store, job), recipient: delivery && recipientOf(runtime, delivery) };
}

function jobNamed(runtime: Needs<"store">, id: string): Job {
  const { job } = lookUp(runtime, id);
  if (!job) throw new Failure("that is a message, and only a run has tool calls");
  return job;
}

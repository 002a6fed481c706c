import * as z from "zod";
import { MAIN_SPACE } from "../../config/people.ts";
import { listGrants, revokeGrant } from "../../queue/grants.ts";
import type { Tx } from "../../queue/store.ts";
import { addFact, type FactsFile, forgetFact, rewordFact } from "../../runtime/abilities/memory/owner-edits.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { showScope } from "../../runtime/questions/scopes.ts";
import { factHolders, factsReport } from "../../runtime/reports/facts.ts";
import { commitDecision } from "../../runtime/service/resolve.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure } from "../../system/failure.ts";
import { formatTime } from "../../system/time.ts";
import { bodyOf, count, idOf, queryOf, type Router } from "./router.ts";

const FACTS_A_PAGE = 50;

export type Memory = ReturnType<typeof memory>;
export type Facts = ReturnType<typeof factsReport>;
export type Grants = ReturnType<typeof grants>;

const space = z.string().default(MAIN_SPACE);
const factsQuery = z.object({ space, q: z.string().default(""), cursor: count(0, 1_000_000_000) });
const worded = z.strictObject({ space, text: z.string() });

export function memoryRoutes(router: Router, runtime: Runtime): void {
  router.get("/memory", () => memory(runtime));
  router.get("/facts", (context) => {
    const { space, q: words, cursor: offset } = queryOf(context, factsQuery);
    return factsReport(runtime, { ...fileOf(runtime, space), words, offset, limit: FACTS_A_PAGE });
  });
  router.post("/facts", async (context) => {
    const { space, text } = await bodyOf(context, worded, "fact");
    return changeFacts(runtime, space, (tx, file) => addFact(tx, file, text));
  });
  router.post("/facts/:id/edit", async (context) => {
    const { space, text } = await bodyOf(context, worded, "fact");
    return changeFacts(runtime, space, (tx, file) => rewordFact(tx, file, idOf(context), text));
  });
  router.post("/facts/:id/forget", async (context) => {
    const { space } = await bodyOf(context, worded.omit({ text: true }));
    return changeFacts(runtime, space, (tx, file) => forgetFact(tx, file, idOf(context)));
  });

  router.get("/grants", () => grants(runtime));
  router.post("/grants/:id/revoke", async (context) => {
    const { created } = await bodyOf(context, z.strictObject({ created: z.string() }));
    return commitDecision(runtime, (tx) => revokeSeen(tx, idOf(context), created));
  });
}

function memory(runtime: Needs<"brain" | "config" | "store">) {
  const assistants = [...runtime.config().assistants.values()].filter(({ enabled }) => enabled);
  return {
    holders: factHolders(runtime),
    remembers: assistants.some(({ abilities }) => abilities?.includes("memory")),
    learns: assistants.some(({ learn }) => learn),
  };
}

function fileOf(runtime: Needs<"brain" | "config" | "store">, space: string): FactsFile {
  if (!factHolders(runtime).some((holder) => holder.space === space)) throw new Failure("there is no such person");
  return { root: runtime.brain.root, space };
}

/** A write that fails stays in the queue, is in force from there, and stands in the Inbox until it is made. */
async function changeFacts(runtime: Runtime, space: string, change: (tx: Tx, file: FactsFile) => void) {
  const file = fileOf(runtime, space);
  await commitDecision(runtime, (tx) => change(tx, file));
  await runtime.pendingWrites.apply();
  return {};
}

/** Newest first. */
function grants(runtime: Needs<"brain" | "config" | "store">) {
  const holders = factHolders(runtime);
  const nameOf = (space: string) => holders.find((holder) => holder.space === space)?.name ?? space;
  const listed = listGrants(runtime.store).map(({ id, agent, scope, space = MAIN_SPACE, created }) => ({
    id,
    assistant: agent,
    ...showScope(scope),
    person: holders.length > 1 || space !== MAIN_SPACE ? nameOf(space) : null,
    created: formatTime(created),
  }));
  return { grants: listed.reverse() };
}

/** One that was given again has the same id. */
function revokeSeen(tx: Tx, id: string, created: string) {
  const isSeen = listGrants(tx).some((grant) => grant.id === id && formatTime(grant.created) === created);
  if (!isSeen) throw new Failure("that grant was revoked already, so nothing was done");
  return { revoked: revokeGrant(tx, id).length };
}

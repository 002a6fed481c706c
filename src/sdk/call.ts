import * as z from "zod";
import type { Agent } from "../config/agent.ts";
import { block } from "../config/fields.ts";
import type { Run } from "../programs/api.ts";
import { SCRIPT } from "../programs/folder.ts";
import { findJob, type Job, LOCAL } from "../queue/jobs.ts";
import { snapshotOf } from "../runtime/jobs/snapshot.ts";
import { ownChecks } from "../runtime/runs/output-schema.ts";
import { Failure } from "../system/failure.ts";
import { ownDepth, requireDepthWithinLimit } from "../system/nesting.ts";
import { checked, idFor, label, requireText } from "./arguments.ts";
import { enclosing } from "./enclosing.ts";
import { runOf } from "./run.ts";
import { isSchema, outputSchemaOf } from "./schemas.ts";
import { session } from "./session.ts";

const callOptions = block({
  chatId: label.optional(),
  wait: z.boolean().optional(),
  schema: z.custom<object>(isSchema, "must be a Zod schema, such as z.object({…}), or a JSON Schema").optional(),
  key: label.optional(),
});

export async function call(agent: Agent, text: string, options: unknown): Promise<Run<unknown>> {
  requireText(agent.name, text);
  const { chatId, wait, schema: given, key } = checked(agent.name, callOptions, options);
  const caller = session();
  const schema = given && outputSchemaOf(given);
  const id = idFor(key, agent.name);
  const parent = enclosingRun(chatId);
  if (schema?.check) ownChecks.set(id, schema.check);
  const job = await caller.submit({
    kind: "call",
    id,
    snapshot: snapshotOf(caller.runtime, agent, { channel: LOCAL }),
    text,
    sender: process.env.BF_PROGRAM || SCRIPT,
    chatId,
    parent,
    request: { schema: schema?.json },
  });
  if (schema?.check) void caller.settled(id).then(() => ownChecks.delete(id));
  const run = runOf(id, job.request.message?.conversation ?? "", schema);
  return wait ? await run.wait() : run;
}

/** The run that a call is made inside. It waits for the call, so a call into its own chat would wait for ever. */
function enclosingRun(chatId: string | undefined): string | undefined {
  const ancestors = runningFrom(enclosing.runId);
  if (chatId !== undefined && ancestors.some(({ request }) => request.message?.conversation === chatId)) {
    throw new Failure("a call from inside a run cannot go into that run's own chat; leave out chatId, or use another");
  }
  requireDepthWithinLimit(Math.max(ancestors.length, ownDepth()));
  return ancestors[0]?.id;
}

/** A running job, then its parent, and so on. */
function runningFrom(id: string | null | undefined): Job[] {
  const job = id ? findJob(session().runtime.store, id) : undefined;
  return job?.state === "running" ? [job, ...runningFrom(job.parent)] : [];
}

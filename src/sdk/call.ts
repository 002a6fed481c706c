import * as z from "zod";
import type { Agent } from "../config/agent.ts";
import { block } from "../config/fields.ts";
import { checkSettings } from "../config/yaml-file.ts";
import type { Delivery, Run } from "../programs/api.ts";
import { loadBody } from "../queue/bodies.ts";
import { selectDeliveries } from "../queue/deliveries.ts";
import { wholeHistory } from "../queue/history.ts";
import { getJob, type Job, LOCAL, selectJobs } from "../queue/jobs.ts";
import { outgoingSchema } from "../queue/message.ts";
import { stopCancelled } from "../runtime/attempt.ts";
import { whyUnanswered } from "../runtime/chat.ts";
import { deliverNow, queueSend } from "../runtime/deliver.ts";
import { ownChecks } from "../runtime/output-schema.ts";
import { recover } from "../runtime/recover.ts";
import { cancel } from "../runtime/resolve.ts";
import { snapshotOf } from "../runtime/snapshot.ts";
import { ringDoorbell } from "../system/doorbell.ts";
import { Failure } from "../system/failure.ts";
import { newId, sha256 } from "../system/ids.ts";
import { enclosing } from "./enclosing.ts";
import { RunError } from "./run-error.ts";
import { type OutputSchema, outputSchemaOf } from "./schemas.ts";
import { session } from "./session.ts";

const DEEPEST_CALL = 4;

// An id from a chat service is often a number.
const label = z.union([z.string().min(1), z.number().transform(String)], "must be text");
const callOptions = block({
  chatId: label.optional(),
  wait: z.boolean().optional(),
  schema: z.custom<object>((value) => value instanceof Object, "must be a Zod schema or a JSON Schema").optional(),
  key: label.optional(),
});
const sendOptions = block({
  conversation: label.or(z.literal("")).optional(),
  replyTo: label.optional(),
  key: label.optional(),
});

function checked<T>(what: string, schema: z.ZodType<T>, text: unknown, options: unknown): T {
  if (typeof text !== "string" || text.trim() === "")
    throw new Failure(`${what}: the text must be a string, and not empty`);
  const { settings, findings } = checkSettings(schema, options ?? {});
  if (!settings) throw new Failure(`${what}: ${findings[0]?.path.join(".") || "the options"}: ${findings[0]?.message}`);
  return settings;
}

/** A key becomes the id, so a repeat finds the first one. */
function idFor(key: string | undefined, ...scope: string[]): string {
  return key === undefined ? newId() : sha256(JSON.stringify([...scope, key])).slice(0, 32);
}

export async function call(agent: Agent, text: string, options: unknown): Promise<Run<unknown>> {
  const { chatId, wait, schema: given, key } = checked(agent.name, callOptions, text, options);
  const caller = session();
  const schema = given && outputSchemaOf(given);
  const id = idFor(key, agent.name);
  const parent = enclosingRun(chatId);
  if (schema?.check) ownChecks.set(id, schema.check);
  const snapshot = snapshotOf(caller.runtime, agent);
  const sender = process.env.BF_PROGRAM || "script";
  const job = await caller.submit({
    kind: "call",
    id,
    snapshot,
    text,
    sender,
    chatId,
    parent,
    request: { schema: schema?.json },
  });
  if (schema?.check) void caller.settled(id).then(() => ownChecks.delete(id));
  const run = runOf(id, job.request.message?.conversation ?? "", schema);
  return wait ? run.wait() : run;
}

/** The run that a call is made inside. It waits for the call, so a call into its own chat would wait for ever. */
function enclosingRun(chatId: string | undefined): string | undefined {
  const { queue } = session().runtime;
  const ancestors: Job[] = [];
  for (let id = enclosing.runId; id; id = ancestors.at(-1)?.parent ?? undefined) {
    const [job] = selectJobs(queue, "WHERE id = ? AND state = 'running'", id);
    if (!job) break;
    ancestors.push(job);
  }
  if (chatId !== undefined && ancestors.some(({ request }) => request.message?.conversation === chatId)) {
    throw new Failure("a call from inside a run cannot go into that run's own chat; leave out chatId, or use another");
  }
  if (ancestors.length > DEEPEST_CALL)
    throw new Failure(`calls are nested more than ${DEEPEST_CALL} deep; is a hook calling its own program?`);
  return ancestors[0]?.id;
}

function runOf(id: string, chatId: string, schema: OutputSchema | undefined): Run<unknown> {
  const caller = session();
  const { runtime } = caller;
  const current = () => getJob(runtime.queue, id);
  const noAnswer = (job: Job) =>
    new RunError(`${job.agent} gave no answer: ${whyUnanswered(runtime, job)}`, id, job.state as RunError["state"]);

  const run: Run<unknown> = {
    id,
    chatId,
    status: () => current().state,
    async wait() {
      // Made before the wait, so that its stack shows the caller.
      const { stack = "" } = new Error();
      const job = await caller.settled(id);
      if (job.state === "done") return run;
      const error = noAnswer(job);
      error.stack += stack.slice(stack.indexOf("\n"));
      throw error;
    },
    output() {
      const job = current();
      if (job.state === "queued" || job.state === "running")
        throw new Failure("the run has no output yet; await run.wait() first");
      if (job.state !== "done") throw noAnswer(job);
      const { text = "", isRejected } = loadBody(runtime.queue, job, "answer") ?? {};
      if (schema && isRejected) throw new RunError(`${job.agent} was rejected by its guard: ${text}`, id, "failed");
      return schema ? schema.parse(JSON.parse(text)) : text;
    },
    messages: () => wholeHistory(runtime.queue, { channel: LOCAL, conversation: chatId }),
    async cancel() {
      if (current().state === "done") return;
      await cancel(runtime, id);
      stopCancelled(runtime);
      await caller.settled(id);
    },
  };
  return run;
}

export async function sendAs(program: string, channel: string, text: string, options: unknown): Promise<Delivery> {
  const { conversation, replyTo, key } = checked("send", sendOptions, text, options);
  const message = checked("send", outgoingSchema, text, { text, conversation, reply_to: replyTo });
  const { runtime } = session();
  const id = idFor(key, program, channel);
  const queued = runtime.queue.transaction(
    () => selectDeliveries(runtime.queue, "WHERE id = ?", id)[0] ?? queueSend(runtime, channel, message, id),
  );
  await recover(runtime);
  const { state, error } = await deliverNow(runtime, queued);
  ringDoorbell(runtime.brain.stateDir);
  return { id, state, error };
}

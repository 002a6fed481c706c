import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { serviceVariables } from "../../config/service-secrets.ts";
import { workerConfig } from "../../config/worker-home.ts";
import type { TurnSpec, UncheckedReply } from "../../harnesses/harness.ts";
import { PoolWorker, type WorkerEvent } from "../../remote/worker/worker.ts";
import { replyFormat } from "../../runtime/abilities/reply.ts";
import { Failure } from "../../system/failure.ts";
import { tryLock } from "../../system/lock.ts";
import { systemProcesses } from "../../system/processes.ts";
import { type GlobalOptions, isForPeople, localTime, printJson, say } from "../output.ts";
import { stopOnSignals } from "../signals.ts";
import { accessOfWorker, checkWorkerOptions, openWorkerHome, type WorkerOptions } from "../worker-options.ts";

export async function worker(options: GlobalOptions & WorkerOptions) {
  Object.assign(process.env, serviceVariables("shared"));
  const { pool, name, concurrency, allowed } = checkWorkerOptions(options);
  const brain = openWorkerHome(options);
  const access = accessOfWorker(brain);
  const lock = tryLock(join(brain.stateDir, "worker.lock"));
  if (!lock) throw new Failure(`a worker of the pool ${pool} already runs here; give this one another --name`);

  const config = workerConfig();
  const machine = { brain, processes: systemProcesses(brain), config: () => config };
  const report = (event: WorkerEvent) =>
    isForPeople(options) ? say(`${localTime(Date.now())}  ${inWords(event)}`) : printJson(event);
  const stopping = stopOnSignals({ termIsNormal: true });
  await new PoolWorker({ name, pool, concurrency, allowed, machine, access, isAnswer, report }).run(stopping);
  lock.release();
  // BullMQ goes on trying an engine that is away.
  setTimeout(() => process.exit(), 100).unref();
}

/** As its brain will judge it. A schema other than the agent's usual one is a caller's. */
function isAnswer({ agent, schema }: TurnSpec, reply: UncheckedReply): boolean {
  const usual = replyFormat(agent);
  const { checkReply } = isDeepStrictEqual(usual.schema, schema) ? usual : replyFormat(agent, schema);
  return checkReply(reply) !== undefined;
}

function inWords(event: WorkerEvent): string {
  switch (event.event) {
    case "ready":
      return `${event.name} takes turns for the pool ${event.pool}, and works in ${event.folder}`;
    case "started":
      return `${event.agent} started a turn`;
    case "ended":
      return event.error ? `${event.agent} gave no answer: ${event.error}` : `${event.agent} answered`;
    case "solved":
      return `solved: ${event.message}`;
    default:
      return event.message;
  }
}

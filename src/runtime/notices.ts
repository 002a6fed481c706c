import { scanRules, vaultAt } from "../preferences/vault.ts";
import { type Delivery, selectDeliveries } from "../queue/deliveries.ts";
import { blockerOf, type Job, type JobRequest, LOCAL, selectJobs } from "../queue/jobs.ts";
import type { Queue } from "../queue/open.ts";
import { dayKey } from "../queue/spending.ts";
import { needsPerson } from "../queue/states.ts";
import { DAY } from "../system/time.ts";
import { addressOf, controllerOf, controllers, ownersAddress, sayAside } from "./asides.ts";
import type { Runtime } from "./runtime.ts";

// An assistant with `control` never just goes quiet. Notices follow from what is stored, so a kill loses none.

const UNTOLD = "WHERE NOT told AND (state IN ('failed', 'uncertain') OR waiting)";
const MOST_RULES_TOLD = 5;

interface About {
  agent?: string | null;
  request?: Partial<JobRequest>;
}

/** Tells the owner, unless something with this key has been told. */
export function tellOnce(runtime: Runtime, key: string, text: string, { agent = null, request }: About = {}): void {
  const { queue, clock } = runtime;
  const controller = controllerOf(runtime.config(), agent);
  if (!controller || queue.get("SELECT 1 FROM notices WHERE key = ?", key)) return;
  const address = ownersAddress(runtime, controller, request);
  if (!address) return;
  queue.transaction(() => {
    const isNew = queue.run("INSERT OR IGNORE INTO notices (key, created) VALUES (?, ?)", key, clock.now()).changes > 0;
    if (isNew) sayAside(runtime, controller, address, text);
  });
}

/** Tells of the jobs and deliveries that have come to need a person, or to wait, since the last look. */
export function tellOfQueue(runtime: Runtime): void {
  const { queue } = runtime;
  const untold = () => ({ jobs: selectJobs(queue, UNTOLD), deliveries: selectDeliveries(queue, UNTOLD) });
  if (Object.values(untold()).flat().length === 0) return;
  queue.transaction(() => {
    const { jobs, deliveries } = untold();
    for (const job of jobs) tellOfJob(runtime, job);
    for (const delivery of deliveries) tellOfDelivery(runtime, delivery);
    for (const table of ["jobs", "deliveries"]) queue.run(`UPDATE ${table} SET told = 1 ${UNTOLD}`);
  });
}

function tellOfJob(runtime: Runtime, job: Job): void {
  const { id, agent, kind, attempts, error, request } = job;
  // Whoever typed it is looking at the outcome.
  if (kind === "input" && request.channel === LOCAL) return;
  const today = dayKey(runtime.clock.now());
  if (!needsPerson(job)) {
    tellOnce(
      runtime,
      `waiting ${today} ${kind === "input"} ${error}`,
      `Work is waiting, and nothing is lost: ${error}.`,
      job,
    );
    return;
  }
  // A program that fans out may fail five hundred times for one reason.
  const key = kind === "call" ? `call ${today} ${agent} ${error}` : `job ${id} ${attempts}`;
  const what = kind === "input" ? `${agent} could not answer` : `A ${kind} run of ${agent} gave no answer`;
  tellOnce(runtime, key, `${what}: ${explain(job)}`, job);
}

function tellOfDelivery(runtime: Runtime, delivery: Delivery): void {
  const { id, kind, channel, agent, attempts, job } = delivery;
  // A notice about a notice would never end.
  if (kind === "notice" || !needsPerson(delivery)) return;
  const [origin] = selectJobs(runtime.queue, "WHERE id = ?", job ?? "");
  tellOnce(
    runtime,
    `delivery ${id} ${attempts}`,
    `A message on ${channel} did not go as planned: ${explain(delivery)}`,
    { agent, request: origin?.request },
  );
}

function explain(item: Job | Delivery): string {
  const id = item.id.slice(0, 8);
  const doubt = "channel" in item ? "It may have arrived." : "It may already have acted.";
  const choices = `Send /retry ${id} to try again, or /skip ${id} to give it up.`;
  return [`${item.error}.`, item.state === "uncertain" && doubt, choices].filter(Boolean).join(" ");
}

/** What keeps a job from starting until a person or the clock frees it. */
function holdOn(queue: Queue, job: Job): Job | Delivery | undefined {
  const [unsent] = selectDeliveries(
    queue,
    "WHERE holds = ? AND state IN ('pending', 'sending', 'uncertain') AND state = 'uncertain'",
    job.line,
  );
  const ahead = blockerOf(queue, job);
  return unsent ?? (ahead && (needsPerson(ahead) || ahead.waiting) ? ahead : undefined);
}

/** Answers a message to a held conversation with the cause. Call it in the transaction that admits it. */
export function explainHold(runtime: Runtime, job: Job): void {
  const { channel, message, isFromOwner } = job.request;
  const hold = controllers(runtime.config()).includes(job.agent) ? holdOn(runtime.queue, job) : undefined;
  if (!hold || !channel || !message) return;
  const cause = needsPerson(hold) ? `an earlier one needs you: ${explain(hold)}` : `${hold.error}.`;
  const text = isFromOwner
    ? `Your message is saved, and waits because ${cause}`
    : "Your message is saved, and will be answered later.";
  sayAside(runtime, job.agent, addressOf(channel, message), text);
}

/** With `error` undefined, bf.yaml is sound again, and its next break is news. */
export function tellOfConfig(runtime: Runtime, error: string | undefined): void {
  const text = `bf.yaml is broken, so messages are kept but nothing runs: ${error}. Mend it, and check with bf validate.`;
  if (error) tellOnce(runtime, "config", text);
  else runtime.queue.run("DELETE FROM notices WHERE key = 'config'");
}

export function tellOfNewRules(runtime: Runtime): void {
  if (controllers(runtime.config()).length === 0) return;
  const rules = scanRules(vaultAt(runtime.brain.root)).items;
  const recent = rules.filter(({ created }) => runtime.clock.now() - created < 2 * DAY);
  for (const { id, principle, created } of recent.sort((a, b) => b.created - a.created).slice(0, MOST_RULES_TOLD)) {
    tellOnce(
      runtime,
      `rule ${id} ${created}`,
      `I have learned a new rule: ${principle}\nIf that is wrong, send /forget ${id.replace(/^pref-/, "")}`,
    );
  }
}

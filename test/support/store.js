// A real queue in this process, on a clock that only the test moves. The test plays the workers.
import { agentOf } from "../../src/config/agent.ts";
import { parseConfig } from "../../src/config/load.ts";
import { addDelivery, claimDelivery, findDelivery, moveDelivery, nextDelivery } from "../../src/queue/deliveries.ts";
import { moveAfterFailure, releaseDue } from "../../src/queue/items.ts";
import { nextJob } from "../../src/queue/job-queries.ts";
import { addJob, claimJob, findJob, moveJob } from "../../src/queue/jobs.ts";
import { openQueue } from "../../src/queue/open.ts";
import { cancelItem, retryItem } from "../../src/runtime/jobs/decisions.ts";
import { scratchFolder } from "./brain.js";
import { afterTest } from "./cleanup.js";

const OWNER = "a worker";

const config = parseConfig(`
version: 8
name: test
channels:
  chat: { send: { command: [cat] } }
  mail: { send: { command: [cat] } }
assistants:
  helper: { prompt: helper.md, command: [cat] }
  clerk: { prompt: clerk.md, command: [cat] }
`);

/** Jobs and deliveries go by the ids that the test gives them. */
export function createQueue() {
  return new TestQueue(scratchFolder());
}

class TestQueue {
  #now = Date.parse("2027-03-01T12:00:00Z");

  constructor(folder) {
    this.folder = folder;
    this.store = openQueue(folder, { now: () => this.#now });
    afterTest(() => this.store.close());
  }

  /** Moves the clock, and frees what is then due, as each pass of watch does. */
  advance(seconds) {
    this.#now += Math.round(seconds * 1000);
    releaseDue(this.store, this.#now);
  }

  /** The job or delivery as it is stored. */
  get(id) {
    const { job, delivery } = this.#find(id);
    return job ?? delivery;
  }

  addJob(id, { agent = "helper", kind = "input", ...rest } = {}) {
    const snapshot = { agent: agentOf(agent, config.assistants.get("helper")), route: "" };
    this.store.commit((tx) => addJob(tx, { id, kind, request: {}, snapshot, ...rest }));
  }

  addDelivery(id, { channel = "chat", conversation = "home", ...rest } = {}) {
    const message = { text: id, conversation, reply_to: "" };
    this.store.commit((tx) => addDelivery(tx, { id, channel, route: "", message, ...rest }));
  }

  /** Claims every job that may start, as unlimited workers would, and gives their ids in the order taken. */
  startJobs({ pool = "reactive", groups = ["helper", "clerk"] } = {}) {
    return this.#claimAll((tx) => nextJob(tx, pool, groups), claimJob);
  }

  /** The same for deliveries. */
  startSends({ groups = ["helper", "clerk", ""], onlyNotices } = {}) {
    return this.#claimAll((tx) => nextDelivery(tx, groups, onlyNotices), claimDelivery);
  }

  /** Ends an attempt well. `answer` is the id of the delivery that a job leaves. */
  succeed(id, { answer } = {}) {
    const { job, delivery } = this.#find(id);
    this.store.commit((tx) => {
      if (answer) this.addDelivery(answer, { job });
      if (job) moveJob(tx, job, { state: "done", owner: null });
      else moveDelivery(tx, delivery, { state: "delivered", owner: null });
    });
  }

  /** Ends an attempt with a failure of the given kind. */
  fail(id, kind, { idempotent = false, after } = {}) {
    const { job, delivery } = this.#find(id);
    const [move, item, again] = job ? [moveJob, job, "queued"] : [moveDelivery, delivery, "pending"];
    const failure = { kind, error: "it broke", after };
    this.store.commit((tx) => move(tx, item, moveAfterFailure(item, failure, { again, idempotent, now: tx.now })));
  }

  /** As `bf queue ID --retry`. */
  retry(id) {
    const runtime = { brain: { root: this.folder }, config: () => config };
    this.store.commit((tx) => retryItem(tx, runtime, this.#find(id)));
  }

  /** As `bf queue ID --cancel`. */
  cancel(id) {
    this.store.commit((tx) => cancelItem(tx, this.#find(id)));
  }

  #find(id) {
    return { job: findJob(this.store, id), delivery: findDelivery(this.store, id) };
  }

  #claimAll(next, claim) {
    return this.store.commit((tx) => {
      const ids = [];
      for (let item = next(tx); item; item = next(tx)) ids.push(claim(tx, item, OWNER).id);
      return ids;
    });
  }
}

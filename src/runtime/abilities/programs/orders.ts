import { join } from "node:path";
import { install, isInstalled, uninstall } from "../../../programs/install.ts";
import { logOf, programStatus, startProgram, stopProgram } from "../../../programs/lifecycle.ts";
import { LOCAL } from "../../../queue/jobs.ts";
import {
  dropProgramOrders,
  type FollowedProgram,
  followedPrograms,
  type ProgramOrder,
  programOrders,
  type Requester,
} from "../../../queue/program-orders.ts";
import type { Tx } from "../../../queue/store.ts";
import { describe } from "../../../system/failure.ts";
import { tryLock } from "../../../system/lock.ts";
import { logPath } from "../../../system/log.ts";
import type { Needs } from "../../jobs/context.ts";
import { controllerOf, ownersAddress, queueNotice, rememberNotice } from "../../outbox/addresses.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "commitWithRetry" | "dispatch">;

/** Installs, starts and stops the programs that answers have asked for, and tells their chats of failures. */
export class ProgramOrders {
  readonly #runtime: Dependencies;
  #working: Promise<void> | undefined;

  constructor(runtime: Dependencies) {
    this.#runtime = runtime;
  }

  /** Resolves once no order is left, or another process is seeing to them. */
  async carryOut(): Promise<void> {
    // A program might be told to stop itself.
    if (process.env.BF_PROGRAM) return;
    if (this.#working || programOrders(this.#runtime.store).length > 0) {
      this.#working ??= carryOutAll(this.#runtime).finally(() => {
        this.#working = undefined;
      });
      await this.#working;
    }
    tellOfEndings(this.#runtime);
  }
}

async function carryOutAll(runtime: Dependencies): Promise<void> {
  const { brain, store } = runtime;
  const lock = tryLock(join(brain.stateDir, "program-orders.lock"));
  if (!lock) return;
  try {
    for (let [order] = programOrders(store); order; [order] = programOrders(store)) await carryOutOne(runtime, order);
  } finally {
    lock.release();
  }
}

async function carryOutOne(runtime: Dependencies, order: ProgramOrder): Promise<void> {
  const { id, program, action, agent, where } = order;
  // Nothing may happen for an answer that a power cut takes back, nor before the last order is closed for good.
  await runtime.store.durable();
  const failure = await perform(runtime, order).then(() => undefined, describe);
  await runtime.commitWithRetry((tx) => {
    // After a failed installation, a start would run other files than the approved ones.
    const isVoid = (other: ProgramOrder) => other.program === program && other.action === "start";
    dropProgramOrders(tx, (other) => other.id === id || (Boolean(failure) && action === "install" && isVoid(other)));
    if (failure) tell(tx, runtime, order, `I could not ${action} the program ${program}: ${failure}.`);
    else if (action === "start") followedPrograms.save(tx, program, { program, agent, where });
  });
  if (failure) runtime.dispatch?.();
}

async function perform({ brain }: Dependencies, order: ProgramOrder): Promise<void> {
  const { program } = order;
  switch (order.action) {
    case "start":
      return void (await startProgram(brain, program, { order: order.id }));
    case "stop":
      return void (await stopProgram(brain, program));
    case "install":
      if (order.replaces && !isInstalled(brain.root, order)) await stopProgram(brain, program);
      return install(brain.root, order);
    case "uninstall":
      if (isInstalled(brain.root, { program, id: order.installed })) await stopProgram(brain, program);
      return uninstall(brain.root, { program, id: order.installed });
  }
}

/** A program is followed until its run ends, and only a failure is news. */
function tellOfEndings(runtime: Dependencies): void {
  const { brain, store } = runtime;
  const stateOf = ({ program }: FollowedProgram) => programStatus(brain, program).state;
  const ended = () => followedPrograms.list(store).filter((one) => stateOf(one) !== "running");
  if (ended().length === 0) return;
  store.commit((tx) => {
    for (const one of ended()) {
      const { program } = one;
      followedPrograms.drop(tx, program);
      const text = `The program ${program} has failed. Ask me why, or see ${logPath(logOf(program))}.`;
      if (stateOf(one) === "failed") tell(tx, runtime, one, text);
    }
  });
  runtime.dispatch?.();
}

/** An order in a backup may have been carried out since. */
export function doubtProgramOrders(tx: Tx, runtime: Needs<"config" | "store">): void {
  for (const order of programOrders(tx)) {
    const text = `A backup was restored, so I did not ${order.action} the program ${order.program}. Ask again if needed.`;
    tell(tx, runtime, order, text);
  }
  dropProgramOrders(tx, () => true);
}

/** It joins the history too, so that the agent knows. Nothing can be sent to a terminal, so the owner's chat gets that. */
function tell(tx: Tx, runtime: Needs<"config" | "store">, { agent, where }: Requester, text: string): void {
  if (where) rememberNotice(tx, where, text);
  const config = runtime.config();
  const controller = controllerOf(config, agent);
  const address =
    where && where.channel !== LOCAL ? { ...where, reply_to: "" } : controller && ownersAddress(runtime, controller);
  if (address) queueNotice(tx, config, controller ?? agent, address, text);
}

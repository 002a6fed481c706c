import { type Agent, programOf } from "../config/agent.ts";
import type { Budget } from "../config/schema.ts";
import type { Outcome } from "../harnesses/answer.ts";
import { addSpending, dayKey, type Spent, spentIn } from "../queue/spending.ts";
import { Failure } from "../system/failure.ts";
import { plural } from "../system/text.ts";
import type { Runtime } from "./runtime.ts";

/** The share of the brain's budget that only messages may use. */
const RESERVE = 1 / 5;

export class BudgetSpent extends Failure {}

/** Counts a harness start, or throws BudgetSpent. Call it in the transaction that commits the start. */
export function spendOnStart({ queue, clock, config }: Runtime, agent: Agent, isForMessage: boolean): void {
  const today = dayKey(clock.now());
  // A budget that was raised applies to the jobs that wait for it.
  const own = programOf(agent.name) ? agent.budget : config().assistants.get(agent.name)?.budget;
  const whole = config().budget;
  const ofAgent = own && limitReached(own, spentIn(queue, today, agent.name), 0);
  if (ofAgent) throw spent(`${agent.name} has used its budget of ${ofAgent}`);
  const ofBrain = (reserve: number) => whole && limitReached(whole, spentIn(queue, today), reserve);
  if (ofBrain(0)) throw spent(`the brain has used its budget of ${ofBrain(0)}`);
  if (!isForMessage && ofBrain(RESERVE))
    throw spent(`what is left of the budget of ${ofBrain(RESERVE)} is kept for messages`);
  addSpending(queue, agent.name, clock.now(), { runs: 1 });
}

function spent(reason: string): BudgetSpent {
  return new BudgetSpent(`${reason}; it starts over at midnight, or raise it`);
}

function limitReached(
  { runs_per_day, usd_per_day }: Budget,
  { runs, usd }: Spent,
  reserve: number,
): string | undefined {
  if (runs_per_day !== undefined && runs >= runs_per_day - Math.floor(runs_per_day * reserve)) {
    return `${plural(runs_per_day, "run")} a day`;
  }
  const isOver = usd_per_day !== undefined && usd >= usd_per_day * (1 - reserve) - 1e-9;
  return isOver ? `$${usd_per_day} a day` : undefined;
}

/** Adds what a turn cost. One that never reached a model is given back, or a day offline would use up the budget. */
export function spendOnEnd({ queue }: Runtime, agent: Agent, started: number, { usage, fault }: Outcome): void {
  const usd = usage?.usd !== undefined && Number.isFinite(usage.usd) ? Math.max(0, usage.usd) : 0;
  const runs = fault && fault.kind !== "failed" ? -1 : 0;
  if (usd > 0 || runs < 0) addSpending(queue, agent.name, started, { runs, usd });
}

export function spending({ queue, clock }: Runtime) {
  const today = dayKey(clock.now());
  return { today: spentIn(queue, today), month: spentIn(queue, today.slice(0, "YYYY-MM".length)) };
}

export function describeSpent({ runs, usd }: Spent): string {
  return `${plural(runs, "run")}, $${usd.toFixed(2)}`;
}

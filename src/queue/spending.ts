import { localIso } from "../system/time.ts";
import type { Queue } from "./open.ts";

/** Harness starts, and the dollars that harnesses reported. */
export interface Spent {
  runs: number;
  usd: number;
}

const TOTAL = "coalesce(sum(runs), 0) AS runs, round(total(usd), 6) AS usd";

/** Budgets go by the local day. */
export const dayKey = (time: number) => localIso(time).slice(0, 10);

export function addSpending(queue: Queue, agent: string, time: number, { runs = 0, usd = 0 }: Partial<Spent>): void {
  queue.run(
    `INSERT INTO spending (day, agent, runs, usd) VALUES (?1, ?2, ?3, ?4)
     ON CONFLICT DO UPDATE SET runs = runs + ?3, usd = usd + ?4`,
    ...[dayKey(time), agent, runs, usd],
  );
}

/** In the days whose keys start with `period`, by one agent or by all. */
export function spentIn(queue: Queue, period: string, agent?: string): Spent {
  const sql = `SELECT ${TOTAL} FROM spending WHERE day >= ?1 AND day < ?1 || '~' AND agent = coalesce(?2, agent)`;
  return { runs: 0, usd: 0, ...queue.get<Spent>(sql, period, agent ?? null) };
}

export function spentByDay(queue: Queue, since: number): (Spent & { day: string })[] {
  return queue.all(`SELECT day, ${TOTAL} FROM spending WHERE day >= ? GROUP BY day ORDER BY day`, dayKey(since));
}

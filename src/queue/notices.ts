import { sql } from "./connection.ts";
import { type Delivery, selectDeliveries } from "./deliveries.ts";
import { type Job, selectJobs } from "./jobs.ts";
import type { Reader, Tx } from "./store.ts";

// What the owner has been told, so that nothing is told twice.

const UNNOTIFIED = "WHERE NOT told AND (state IN ('failed', 'uncertain') OR waiting)";
const TABLES = ["jobs", "deliveries"];

export function wasNotified(store: Reader, key: string): boolean {
  return sql(store).get("SELECT 1 FROM notices WHERE key = ?", key) !== undefined;
}

export function markNotified(tx: Tx, key: string): void {
  sql(tx).run("INSERT INTO notices (key, created) VALUES (?, ?)", key, tx.now);
}

export function forgetNotice(tx: Tx, key: string): void {
  sql(tx).run("DELETE FROM notices WHERE key = ?", key);
}

export function hasUnnotifiedItems(store: Reader): boolean {
  return TABLES.some((table) => sql(store).get(`SELECT 1 FROM ${table} ${UNNOTIFIED} LIMIT 1`));
}

/** Those that have come to need a person, or to wait. They count as notified from here on. */
export function takeUnnotifiedItems(tx: Tx): { jobs: Job[]; deliveries: Delivery[] } {
  const items = { jobs: selectJobs(tx, UNNOTIFIED), deliveries: selectDeliveries(tx, UNNOTIFIED) };
  for (const table of TABLES) sql(tx).run(`UPDATE ${table} SET told = 1 ${UNNOTIFIED}`);
  return items;
}

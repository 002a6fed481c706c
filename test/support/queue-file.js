import { join } from "node:path";
import { Database } from "../../src/system/sqlite.ts";

/** Opens a queue's file directly, for what no command shows or could make in reasonable time. */
export function withQueueFile(stateDir, use) {
  const database = new Database(join(stateDir, "queue.db"));
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export function countRows(stateDir, table) {
  return withQueueFile(stateDir, (database) => database.value(`SELECT count(*) FROM ${table}`));
}

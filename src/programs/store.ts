import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import { Database } from "../system/sqlite.ts";
import { MIB } from "../system/text.ts";
import type { Turn } from "./api.ts";

function storeFolder(stateDir: string): string {
  return join(stateDir, "stores");
}

/** A program's `t.store`. The file is opened at first use. */
export function openStore(stateDir: string, program: string): Turn["store"] {
  let opened: Database | undefined;
  function database(): Database {
    if (opened) return opened;
    fs.mkdirSync(storeFolder(stateDir), { recursive: true });
    opened = new Database(join(storeFolder(stateDir), `${program}.db`));
    opened.useWriteAheadLog();
    opened.exec(
      "PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS store (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    );
    return opened;
  }
  return {
    get(key) {
      const value = database().value<string>("SELECT value FROM store WHERE key = ?", JSON.stringify(key));
      return value === undefined ? undefined : JSON.parse(value);
    },
    set(key, value) {
      const text: string | undefined = JSON.stringify(value);
      if (text && text.length > MIB)
        throw new Failure("a stored value is over the limit of 1 MiB; keep it in BF_STATE_DIR");
      if (text === undefined) database().run("DELETE FROM store WHERE key = ?", JSON.stringify(key));
      else database().run("INSERT OR REPLACE INTO store (key, value) VALUES (?, ?)", JSON.stringify(key), text);
    },
  };
}

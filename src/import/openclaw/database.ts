import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../../system/failure.ts";
import { Database } from "../../system/sqlite.ts";
import type { Home } from "../home.ts";
import type { Fields } from "../values.ts";

const FILE = "state/openclaw.sqlite";

export interface Tables {
  jobs: Fields[];
  scratch: Fields[];
  paired: Fields[];
  approvals: Fields[];
}

/** Reads a copy, since opening even for reading makes files beside the original, or folds its log into it. */
export function readTables(home: Home): Tables {
  const tables = home.attempt("file", FILE, () => {
    const file = home.realPath(join(home.path, FILE));
    if (!file) return undefined;
    const scratch = fs.mkdtempSync(join(tmpdir(), "bf-import-"));
    try {
      return tablesIn(copyOf(home, file, scratch));
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
  });
  return tables ?? { jobs: [], scratch: [], paired: [], approvals: [] };
}

function copyOf(home: Home, file: string, folder: string): string {
  const copy = join(folder, "copy");
  const written = fs.statSync(file).mtimeMs;
  for (const ending of ["", "-wal", "-journal"]) {
    const real = home.realPath(file + ending);
    if (!real) continue;
    if (!fs.statSync(real).isFile()) throw new Failure("is not a regular file");
    fs.copyFileSync(real, copy + ending);
    fs.chmodSync(copy + ending, 0o600);
  }
  if (fs.statSync(file).mtimeMs !== written) throw new Failure("is being written; stop OpenClaw, and import again");
  return copy;
}

function tablesIn(copy: string): Tables {
  let database: Database | undefined;
  try {
    database = new Database(copy);
    const names = database.column<string>("SELECT name FROM sqlite_master WHERE type = 'table'");
    const rows = (table: string) => (names.includes(table) && database?.all<Fields>(`SELECT * FROM ${table}`)) || [];
    return {
      jobs: rows("cron_jobs"),
      scratch: rows("cron_job_scratch"),
      paired: rows("channel_pairing_allow_entries"),
      approvals: rows("exec_approvals_config"),
    };
  } catch {
    throw new Failure("is damaged or is not a database, so its jobs and paired users could not be read");
  } finally {
    database?.close();
  }
}

import fs from "node:fs";
import { hostname } from "node:os";
import type { Brain } from "../config/brain.ts";
import { engineAccess } from "../config/engine.ts";
import { NAME, NAME_RULE } from "../config/fields.ts";
import { requireSecret } from "../config/secrets.ts";
import { WORKER_ENGINE, workerHome } from "../config/worker-home.ts";
import { WORKER_NAME } from "../remote/members.ts";
import { UsageFailure } from "../system/failure.ts";
import { makeFolder } from "../system/files.ts";

/** Those of `bf worker`, which `bf service` takes too. */
export interface WorkerOptions {
  pool: string;
  allow?: string[];
  concurrency?: number;
  name?: string;
}

export function checkWorkerOptions({ pool, allow, concurrency = 1, name = machineName() }: WorkerOptions) {
  if (!allow) throw new UsageFailure("a worker starts only the programs that you name; add one, as in --allow claude");
  return { pool, name, concurrency, allowed: allow.flatMap((given) => given.split(",")) };
}

function machineName(): string {
  const plain = hostname().replace(/[^\w.-]/g, "-");
  return plain.slice(0, 64) || "worker";
}

/** Makes its two folders. */
export function openWorkerHome({ pool, name }: WorkerOptions): Brain {
  if (!NAME.test(pool)) throw new UsageFailure(`--pool ${NAME_RULE}`);
  if (name !== undefined && !WORKER_NAME.test(name)) {
    throw new UsageFailure("--name must be at most 64 letters, digits, dots or hyphens");
  }
  const { root, stateDir } = workerHome(pool, name);
  for (const folder of [root, stateDir]) makeFolder(folder, 0o700);
  return { root: fs.realpathSync(root), stateDir: fs.realpathSync(stateDir) };
}

export function accessOfWorker(home: Brain) {
  return engineAccess(WORKER_ENGINE, (variable) => requireSecret(home, variable));
}

import { setTimeout } from "node:timers/promises";
import type { Needs } from "../../runtime/jobs/context.ts";
import { listPools, type PoolReport } from "../../runtime/reports/pools.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { SECOND } from "../../system/time.ts";
import type { Router } from "./router.ts";

/** A browser has few connections, and a request that waits for a silent engine holds one. */
const LONGEST_WAIT = 2 * SECOND;

export interface Workers {
  hasEngine: boolean;
  pools: (PoolReport & { assistants: string[] })[];
  error?: string;
}

export function workerRoutes(router: Router, runtime: Runtime): void {
  router.get("/workers", () => workers(runtime));
}

async function workers(runtime: Needs<"config" | "pools" | "problems">): Promise<Workers> {
  const { engine, assistants } = runtime.config();
  if (!engine) return { hasEngine: false, pools: [] };
  const outage = runtime.problems.list().find(({ kind }) => kind === "engine");
  if (outage) return { hasEngine: true, pools: [], error: outage.message };

  const enabled = [...assistants].filter(([, one]) => one.enabled);
  const silence = { pools: [], error: "the engine has not answered yet" };
  const agents = enabled.map(([, one]) => one);
  const asked = listPools(runtime, agents);
  const { pools, error } = await Promise.race([asked, setTimeout(LONGEST_WAIT, silence, { ref: false })]);
  const servedBy = (pool: string) => enabled.filter(([, one]) => one.runs_on === pool).map(([name]) => name);
  return { hasEngine: true, pools: pools.map((one) => ({ ...one, assistants: servedBy(one.pool) })), error };
}

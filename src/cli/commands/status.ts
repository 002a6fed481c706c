import type { Config } from "../../config/schema.ts";
import { openBrain } from "../../config/state-folder.ts";
import { describeSpent } from "../../runtime/jobs/budgets.ts";
import { describePool, inspectPools, type PoolReport } from "../../runtime/reports/pools.ts";
import { status as inspect } from "../../runtime/reports/status.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { openRuntime } from "../context.ts";
import { fail, type GlobalOptions, paragraphs, print, table } from "../output.ts";

type Report = ReturnType<typeof inspect> & { pools?: PoolReport[] };

export async function status(options: GlobalOptions & { check?: boolean }) {
  const runtime = openRuntime(options, openBrain);
  const report = await withPools(runtime, inspect(runtime, { readsWholeQueue: true }));
  print(options, report, show);
  if (options.check && !report.healthy) fail();
}

/** An empty pool needs nobody until a job waits for it. */
async function withPools(runtime: Runtime, report: Report): Promise<Report> {
  const config = configIfValid(runtime);
  if (!config?.engine) return report;
  const assistants = [...config.assistants.values()].filter(({ enabled }) => enabled);
  const { pools, error } = await inspectPools(runtime, assistants);
  const attention = [...new Set([...report.attention, ...(error ? [error] : [])])];
  return { ...report, healthy: attention.length === 0, attention, pools };
}

function configIfValid({ config }: Runtime): Config | undefined {
  try {
    return config();
  } catch {
    // The report says why.
    return undefined;
  }
}

function show(report: Report): string {
  const { healthy, attention, brain, state_dir, watch, jobs, deliveries, spending } = report;
  const counts = (byState: Record<string, number>) =>
    Object.entries(byState)
      .map(([state, count]) => `${count} ${state}`)
      .join(", ") || "none unfinished";
  return paragraphs(
    healthy ? "All is well." : ["Needs you:", ...attention.map((item) => `- ${item}`)].join("\n"),
    report.warnings && ["Left out of what was collected:", ...report.warnings.map((item) => `- ${item}`)].join("\n"),
    table([
      ["brain", brain],
      ["state", state_dir],
      ["watch", watch ? `running, pid ${watch.pid}` : "not running"],
      ...Object.entries(watch?.streams ?? {}).map(([channel, state]) => ["stream", `${channel}: ${state}`]),
      ...Object.values(watch?.webhooks ?? {}).map((url) => ["webhook", url]),
      ...(report.pools ?? []).map((pool) => ["pool", describePool(pool)]),
      ["jobs", counts(jobs)],
      ...(report.tasks ? [["tasks among them", counts(report.tasks)]] : []),
      ["deliveries", counts(deliveries)],
      ...(spending
        ? [
            ["today", describeSpent(spending.today, report.budget)],
            ["this month", describeSpent(spending.month)],
          ]
        : []),
    ]),
  );
}

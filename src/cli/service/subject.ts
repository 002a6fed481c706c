import { type Brain, findBrainRoot } from "../../config/brain.ts";
import { loadConfig } from "../../config/load.ts";
import { wrongMachine } from "../../config/machine.ts";
import { mcpSecretNames } from "../../config/mcp-servers.ts";
import { secretUses } from "../../config/secret-uses.ts";
import { WORKER_ENGINE } from "../../config/worker-home.ts";
import { problemLine } from "../../runtime/reports/problem.ts";
import { validate } from "../../runtime/reports/validate.ts";
import { findExecutable } from "../../system/environment.ts";
import { UsageFailure } from "../../system/failure.ts";
import type { GlobalOptions } from "../output.ts";
import { accessOfWorker, checkWorkerOptions, openWorkerHome, type WorkerOptions } from "../worker-options.ts";

export type SubjectOptions = GlobalOptions & Partial<WorkerOptions> & { web?: number };

/** What a service keeps running: a brain's watch, or with `--pool` a worker. */
export interface Subject {
  /** Those of `bf`. */
  args: [command: string, ...flags: string[]];
  /** The variables that it looks for in secrets.env. */
  secrets: string[];
  warnings: string[];
}

export function homeOf(options: SubjectOptions, open: (root: string) => Brain): Brain {
  const { pool, allow, concurrency, name } = options;
  if (pool !== undefined) return openWorkerHome({ pool, name });
  if (allow || concurrency || name) throw new UsageFailure("--allow, --concurrency and --name go with --pool");
  return open(findBrainRoot(options.brain));
}

export function subjectOf(home: Brain, options: SubjectOptions): Subject {
  const { pool, web } = options;
  if (pool === undefined) return watchOf(home, web);
  if (web !== undefined) throw new UsageFailure("a worker has no console; leave out --web");
  return workerOf(home, { ...options, pool });
}

function watchOf({ root }: Brain, webPort: number | undefined): Subject {
  const config = loadConfig(root);
  const elsewhere = wrongMachine(config);
  // The service gets this PATH, so it misses the commands that validation misses.
  const { problems, warnings } = validate(root);
  return {
    args: ["watch", "--brain", root, ...(webPort === undefined ? [] : ["--web", String(webPort)])],
    secrets: [
      ...[...secretUses(config)].map(({ variable }) => variable),
      ...[...config.assistants.values()].flatMap(mcpSecretNames),
    ],
    warnings: [...problems.map(problemLine), ...warnings, ...(elsewhere ? [elsewhere] : [])],
  };
}

function workerOf(home: Brain, options: WorkerOptions): Subject {
  const { pool, concurrency, allowed } = checkWorkerOptions(options);
  accessOfWorker(home);
  const flags = [`--pool=${pool}`, `--concurrency=${concurrency}`, ...allowed.map((program) => `--allow=${program}`)];
  const missing = allowed.filter((program) => !findExecutable(program, home.root));
  return {
    args: ["worker", ...flags, ...(options.name === undefined ? [] : [`--name=${options.name}`])],
    secrets: Object.values(WORKER_ENGINE),
    warnings: missing.map((program) => `${program} was not found or is not executable; install it`),
  };
}

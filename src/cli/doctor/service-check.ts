import { delimiter, join } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import { wrongMachine } from "../../config/machine.ts";
import type { Config } from "../../config/schema.ts";
import { secretUses } from "../../config/secret-uses.ts";
import { storedSecret } from "../../config/secrets.ts";
import { loadWatchStatus } from "../../runtime/reports/watch-status.ts";
import { isExecutable } from "../../system/environment.ts";
import { readIfPresent } from "../../system/files.ts";
import { systemProcesses } from "../../system/processes.ts";
import { serviceName } from "../service/definition.ts";
import { launchd } from "../service/launchd.ts";
import { systemd } from "../service/systemd.ts";
import { failed, ok, type Result, skipped, warning } from "./check.ts";

const INSTALL_AGAIN = "run bf service install again, from a shell that has it";

export function checkService(brain: Brain, config: Config, agents: Agent[]): Result {
  if (wrongMachine(config)) return skipped(`this brain runs on the host ${config.host}`);
  const name = serviceName(brain);
  for (const kind of [systemd, launchd]) {
    const text = readIfPresent(kind.fileOf(name));
    if (text === undefined) continue;
    if (!kind.isRunning(name)) {
      return failed(
        `it is installed, but not running; see ${kind.logCommand({ name, brain })}, then run bf service install`,
      );
    }
    return checkEnvironment(brain, config, kind.pathIn(text) ?? "", programsOf(agents));
  }
  if (loadWatchStatus({ brain, processes: systemProcesses(brain) }))
    return ok("none is installed, but bf watch is running");
  return warning("none is installed, so channels and schedules wait for bf watch; run bf service install");
}

/** A service has neither this shell's PATH nor its variables. */
function checkEnvironment(brain: Brain, config: Config, path: string, programs: string[]): Result {
  const folders = path.split(delimiter).filter(Boolean);
  const missing = programs.find((program) => !folders.some((folder) => isExecutable(join(folder, program))));
  if (missing) return failed(`its PATH does not have ${missing}; ${INSTALL_AGAIN}`);
  const unsaved = [...secretUses(config)].find(({ variable }) => !storedSecret(brain, variable))?.variable;
  if (unsaved) return warning(`${unsaved} is not in secrets.env, so the service may not have it; ${INSTALL_AGAIN}`);
  return ok(programs.length > 0 ? `it is running, and finds ${programs.join(", ")}` : "it is running");
}

function programsOf(agents: Agent[]): string[] {
  const needsBubblewrap = process.platform === "linux" && agents.some(({ sandbox }) => sandbox);
  return [...new Set(agents.flatMap(({ harness }) => harness ?? [])), ...(needsBubblewrap ? ["bwrap", "socat"] : [])];
}

import type { Brain } from "../config/brain.ts";
import { secretNames } from "../config/providers.ts";
import type { Config } from "../config/schema.ts";
import { variablesHolding } from "../config/secrets.ts";
import { serviceVariables } from "../config/service-secrets.ts";
import type { Processes } from "../system/processes.ts";
import type { Launcher, Progress } from "./driver.ts";
import type { TurnSpec } from "./harness.ts";
import { eventFilter } from "./output.ts";

const MAX_STDERR = 2000;

export interface Machine {
  brain: Brain;
  processes: Processes;
  config(): Config;
}

/** Starts a turn's processes with their owner's rights, less the secrets of channels. `stop` ends them. */
export function directLauncher(machine: Machine, spec: TurnSpec, stop: AbortController): Launcher {
  const { name, timeout, max_bytes: maxBytes } = spec.agent;
  const secrets = secretNames(machine.config().channels.values());
  const withheld = secrets.length > 0 ? variablesHolding(machine.brain, secrets) : [];
  const usual = { program: name, window: spec.window, log: name, state: name, timeout, maxBytes, withheld };

  return async ({ observe, ...command }) => {
    const progress: Progress = {};
    const filter =
      observe &&
      eventFilter((event) => {
        const kept = observe(event, progress);
        if (progress.lacksTools) stop.abort();
        return kept;
      });
    let stderr = Buffer.alloc(0);
    const onStderr = (chunk: Buffer) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR);
    };
    // The service's secrets join only here, since a driver puts the variables of a turn in files and arguments too.
    const variables = { ...serviceVariables("harness"), ...spec.variables, ...command.variables };
    const whole = { ...usual, ...command, isLiteral: !command.placeholders, variables, filter, onStderr };
    return { ...(await machine.processes.run(whole, stop.signal)), progress, stderr: stderr.toString().trim() };
  };
}

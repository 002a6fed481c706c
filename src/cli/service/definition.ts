import { basename, delimiter, dirname, isAbsolute } from "node:path";
import type { Brain } from "../../config/brain.ts";
import { searchPath } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { bfScript } from "../../system/installation.ts";

/** What a service manager is asked to keep running. */
export interface Definition {
  name: string;
  brain: Brain;
  argv: [string, ...string[]];
  environment: Record<string, string>;
}

/** One service manager. */
export interface ServiceKind {
  fileOf(name: string): string;
  render(definition: Definition): string;
  /** Starts or restarts the service from its file, now and at every login. Gives what the user should know. */
  start(name: string): Promise<string[]>;
  /** Stops the service and removes its file. */
  remove(name: string): Promise<void>;
  /** The command that shows what the service prints. */
  logCommand(definition: Definition): string;
}

/** Named after the state folder, which a brain keeps when it is renamed or moved, and does not share with a copy. */
export function serviceName({ stateDir }: Brain): string {
  return `brainframe-${basename(stateDir)}`;
}

export function defineService(brain: Brain, webPort?: number): Definition {
  const node = lastingPathOfNode();
  const { XDG_STATE_HOME = "" } = process.env;
  // Nothing else is copied from the environment, which may hold secrets.
  const environment = {
    PATH: [...new Set([...searchPath(), dirname(node)])].join(delimiter),
    ...(isAbsolute(XDG_STATE_HOME) && { XDG_STATE_HOME }),
    BF_SUPERVISOR: "service",
  };
  const argv: Definition["argv"] = [node, bfScript, "watch", "--brain", brain.root];
  if (webPort !== undefined) argv.push("--web", String(webPort));
  const unfit = [...argv, ...Object.values(environment)].find((text) => /\p{Cc}/u.test(text));
  if (unfit) throw new Failure(`a service cannot hold the control character in ${JSON.stringify(unfit)}; rename it`);
  return { name: serviceName(brain), brain, argv, environment };
}

/** Homebrew deletes a version's folder at an upgrade, and keeps a link to the current one. */
function lastingPathOfNode(): string {
  return process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, "/opt/$1/");
}

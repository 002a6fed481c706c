import { basename, delimiter, dirname } from "node:path";
import type { Brain } from "../../config/brain.ts";
import { SERVICE_SECRETS, serviceSecretsFile } from "../../config/service-secrets.ts";
import { searchPath } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { bfScript, homebrewNode } from "../../system/installation.ts";
import { type KeptVariables, namesIn } from "./variables.ts";

/** What a service manager is asked to keep running. */
export interface Definition {
  name: string;
  brain: Brain;
  argv: [string, ...string[]];
  environment: Record<string, string>;
}

/** One service manager. */
export interface ServiceKind {
  /** Whether it runs here, and takes this user's commands. */
  isAvailable(): boolean;
  fileOf(name: string): string;
  render(definition: Definition): string;
  /** The PATH in a file that `render` wrote. */
  pathIn(text: string): string | undefined;
  isRunning(name: string): boolean;
  /** What would keep this service from working. */
  warnings?(definition: Definition): string[];
  /** Starts or restarts the service from its file, now and at every login. Gives what the user should know. */
  start(name: string): Promise<string[]>;
  /** Stops the service and removes its file. */
  remove(name: string): Promise<void>;
  /** The command that shows what the service prints. */
  logCommand(definition: Pick<Definition, "name" | "brain">): string;
}

/** Named after the state folder, which a brain keeps when it is renamed or moved, and does not share with a copy. */
export function serviceName({ stateDir }: Brain): string {
  return `brainframe-${basename(stateDir)}`;
}

export function defineService(brain: Brain, { plain, secrets }: Partial<KeptVariables>, args: string[]): Definition {
  const node = homebrewNode;
  const environment = {
    PATH: [...new Set([...searchPath(), dirname(node)])].join(delimiter),
    ...plain,
    ...(namesIn(secrets).length > 0 && { [SERVICE_SECRETS]: serviceSecretsFile(brain) }),
    BF_SUPERVISOR: "service",
  };
  const argv: Definition["argv"] = [node, bfScript, ...args];
  const unfit = [...argv, ...Object.values(environment)].find((text) => /\p{Cc}/u.test(text));
  if (unfit) throw new Failure(`a service cannot contain the control character in ${JSON.stringify(unfit)}; rename it`);
  return { name: serviceName(brain), brain, argv, environment };
}

import { hostname } from "node:os";
import { Failure } from "../system/failure.ts";
import type { Config } from "./schema.ts";

export class WrongMachine extends Failure {}

/** Why this machine must not run the brain's unattended work, if it must not. */
export function wrongMachine({ host }: Config): string | undefined {
  // A laptop's domain changes with its network, so only the first label counts.
  const label = (name: string) => name.toLowerCase().split(".")[0];
  if (host === undefined || label(host) === label(hostname())) return undefined;
  return `this brain runs on the host ${host}, and this is ${hostname()}, so nothing starts; to move it, change host in bf.yaml`;
}

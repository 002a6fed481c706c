import { join } from "node:path";
import * as z from "zod";
import { Failure } from "../system/failure.ts";
import { readIfPresent } from "../system/files.ts";
import { parseShape } from "../system/shape.ts";
import type { Brain } from "./brain.ts";

// What `bf service install` keeps from its shell and may not put in a unit file, which anyone can read.

/** Names the file. The service's children inherit it, since a program starts harnesses of its own. */
export const SERVICE_SECRETS = "BF_SERVICE_SECRETS";

const variables = z.record(z.string(), z.string());
const serviceSecrets = z.object({
  /** For watch and all its children. */
  shared: variables,
  /** These never enter watch's own environment, so no other child inherits them. */
  harness: variables,
});

export type ServiceSecrets = z.infer<typeof serviceSecrets>;

export const serviceSecretsFile = ({ stateDir }: Brain) => join(stateDir, "service-secrets.json");

export function readServiceSecrets(file: string): ServiceSecrets | undefined {
  const text = readIfPresent(file);
  const parsed = parseShape(serviceSecrets, text ?? "");
  return parsed.fault === undefined ? parsed.value : undefined;
}

/** None outside a service. A variable that is set already, as by an `EnvironmentFile=`, stands. */
export function serviceVariables(audience: keyof ServiceSecrets): Record<string, string> {
  const file = process.env[SERVICE_SECRETS];
  if (!file) return {};
  const secrets = readServiceSecrets(file);
  if (!secrets) throw new Failure(`${file} is missing or damaged; run bf service install`);
  return Object.fromEntries(Object.entries(secrets[audience]).filter(([name]) => !process.env[name]));
}

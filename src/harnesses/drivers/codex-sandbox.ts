// Codex merges our settings with its owner's and with `args`. These checks refuse a sandbox that came out wider.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Failure } from "../../system/failure.ts";
import { listFolder } from "../../system/files.ts";
import { isObject } from "../../system/json.ts";
import type { SandboxPolicy } from "../sandbox/policy.ts";
import { PROFILE } from "./codex-profile.ts";
import type { AppServer } from "./codex-rpc.ts";

/** They outrank the owner's `sandbox_mode` and reviewer. A resumed thread needs them again. */
export const SANDBOXED_THREAD = { permissions: PROFILE, approvalPolicy: "never", approvalsReviewer: "user" };

/** The thread would ignore these. */
const OVERRULED_ARG = /(?:^|^-c|=)\s*(sandbox_mode|sandbox_workspace_write|approval_policy|approvals_reviewer)\b/;

const configSchema = z.object({
  config: z.unknown(),
  layers: z.array(z.object({ name: z.object({ file: z.string().optional() }) })),
});
const requirementsSchema = z.object({ requirements: z.object({ network: z.unknown().optional() }).nullable() });
const sandboxedSchema = z.object({
  activePermissionProfile: z.object({ id: z.literal(PROFILE), extends: z.null() }),
  approvalPolicy: z.literal("never"),
  sandbox: z.object({ type: z.literal("workspaceWrite"), networkAccess: z.boolean() }),
});

export function requireArgsKeepSandbox(args: string[]): void {
  const key = args.map((arg) => OVERRULED_ARG.exec(arg)?.[1]).find(Boolean);
  if (key) throw new Failure(`${key} cannot work with sandbox; remove it from args`);
}

/** Throws unless each of `settings` is in force as it was given, and nothing else opens a host. */
export async function requireSettingsKept(server: AppServer, policy: SandboxPolicy, settings: object): Promise<void> {
  const [read, managed] = await Promise.all([
    server.request("config/read", { cwd: policy.write[0], includeLayers: true }),
    server.request("configRequirements/read", {}),
  ]);
  const { config, layers } = configSchema.parse(read);
  const changed = Object.entries(settings).find(([key, value]) => !isDeepStrictEqual(valueAt(config, key), value));
  if (changed) {
    throw new Failure(`${changed[0]} would change the sandbox; remove it from args, or from Codex's config.toml`);
  }
  if (requirementsSchema.parse(managed).requirements?.network) {
    throw new Failure("Codex's managed requirements set its network, so sandbox cannot; use another harness");
  }
  if (policy.network.length > 0) requireNoHostRules(layers.flatMap(({ name }) => name.file ?? []));
}

/** Codex fills in what is unset with null. */
function valueAt(config: unknown, key: string): unknown {
  const value = key.split(".").reduce((table, name) => (isObject(table) ? table[name] : undefined), config);
  return JSON.parse(JSON.stringify(value ?? null), (_name, member) => member ?? undefined);
}

/** `app-server` cannot be told to ignore rules. */
function requireNoHostRules(configFiles: string[]): void {
  const folders = configFiles.map((file) => join(dirname(file), "rules"));
  const files = folders.flatMap((folder) => listFolder(folder).map((name) => join(folder, name)));
  const file = files.find((one) => one.endsWith(".rules") && fs.readFileSync(one, "utf8").includes("network_rule"));
  if (file) throw new Failure(`a network_rule in ${file} would change the sandbox's hosts; remove that rule`);
}

/** Throws unless the result of starting or resuming a thread shows our profile. */
export function requireThreadSandboxed({ network }: SandboxPolicy, opened: unknown): void {
  if (sandboxedSchema.safeParse(opened).data?.sandbox.networkAccess === network.length > 0) return;
  throw new Failure("codex did not take the sandbox's permissions profile; update it, or remove sandbox");
}

import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readIfPresent } from "../../system/files.ts";
import { parseObject } from "../../system/json.ts";

// Claude Code adds up the lists of all its settings, so the user's would widen a sandbox. There it is given none of
// their files, and these members are copied into ours.

const COPIED = [
  ...["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"],
  ...["forceLoginMethod", "forceLoginOrgUUID", "model", "modelOverrides", "effortLevel", "alwaysThinkingEnabled"],
  ...["language", "attribution", "includeCoAuthoredBy", "cleanupPeriodDays"],
];

const variables = z.record(z.string(), z.coerce.string()).catch({});

const settingsSchema = z.object({
  env: variables,
  hooks: z.record(z.string(), z.array(z.unknown())).catch({}),
  disableAllHooks: z.boolean().catch(false),
  permissions: z.object({ deny: z.array(z.string()) }).catch({ deny: [] }),
});

export interface UserSettings {
  /** Those of `COPIED`. */
  plain: Record<string, unknown>;
  env: Record<string, string>;
  hooks: Record<string, unknown[]>;
  deny: string[];
  /** Their own CLAUDE.md. */
  instructions?: string;
}

export const NO_USER_SETTINGS: UserSettings = { plain: {}, env: {}, hooks: {}, deny: [] };

/** The user's folder, and what its two files of settings hold. */
export function readUserFiles() {
  const given = process.env.CLAUDE_CONFIG_DIR;
  const folder = given || join(homedir(), ".claude");
  const settings = readObject(join(folder, "settings.json"));
  return { folder, settings, account: readObject(join(given || homedir(), ".claude.json")) };
}

export function readUserSettings(): UserSettings {
  const { folder, settings, account } = readUserFiles();
  const { env, hooks, disableAllHooks, permissions } = settingsSchema.parse(settings);
  return {
    plain: Object.fromEntries(Object.entries(settings).filter(([key]) => COPIED.includes(key))),
    env: { ...variables.parse(account.env), ...env },
    hooks: disableAllHooks ? {} : hooks,
    deny: permissions.deny,
    instructions: readIfPresent(join(folder, "CLAUDE.md"))?.trim(),
  };
}

/** Empty for a file that is missing, or holds no JSON object. */
export function readObject(file: string): Record<string, unknown> {
  return parseObject(readIfPresent(file) ?? "") ?? {};
}

import { homedir } from "node:os";
import { join } from "node:path";
import { isObject } from "../../system/json.ts";
import { readObject, readUserFiles } from "./claude-user-settings.ts";

const CLAUDE_API_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
];

export function claudeUsesApi(): boolean {
  const { settings, account } = readUserFiles();
  const variables: Record<string, unknown> = { ...process.env, ...(isObject(settings.env) && settings.env) };
  return Boolean(
    CLAUDE_API_VARIABLES.some((name) => variables[name]) || settings.apiKeyHelper || account.primaryApiKey,
  );
}

export function piHasSubscription(): boolean {
  const folder = process.env.PI_CODING_AGENT_DIR || join(homedir(), ".pi", "agent");
  return holdsSubscription(folder);
}

export function openCodeHasSubscription(): boolean {
  return holdsSubscription(join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode"));
}

function holdsSubscription(folder: string): boolean {
  const logins = Object.values(readObject(join(folder, "auth.json")));
  return logins.some((login) => isObject(login) && login.type === "oauth");
}

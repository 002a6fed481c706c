import { isAbsolute, resolve } from "node:path";
import type { ServiceSecrets } from "../../config/service-secrets.ts";
import { UsageFailure } from "../../system/failure.ts";

// A service manager gives watch almost no environment. This is what it keeps of the installing shell's.

const FOLDERS = /^XDG_(STATE|CONFIG|DATA)_HOME$/;
const CERTIFICATE_FILES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|CODEX_CA_CERTIFICATE|(CURL|REQUESTS)_CA_BUNDLE)$/;
const SETTINGS =
  /^(CLAUDE_CONFIG_DIR|CODEX_HOME|PI_CODING_AGENT_DIR|SSL_CERT_DIR|NODE_USE_SYSTEM_CA|NO_PROXY|no_proxy)$/;
const PROXIES = /^((HTTPS?|ALL)_PROXY|(https?|all)_proxy)$/;
/** A server's address goes with its key, which would otherwise be sent to another. */
const HARNESS_LOGINS = [
  /^(ANTHROPIC|OPENAI|AZURE_OPENAI)_\w+$/,
  /^CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|CLIENT_(CERT|KEY|KEY_PASSPHRASE))$/,
  /^(CODEX|GEMINI|OPENROUTER|MISTRAL|GROQ|XAI|DEEPSEEK)_API_KEY$/,
  /^(GOOGLE_GEMINI_BASE_URL|AWS_BEARER_TOKEN_BEDROCK)$/,
];

type Group = "plain" | keyof ServiceSecrets;

export interface KeptVariables {
  /** These stand in the unit file. */
  plain: Record<string, string>;
  secrets: ServiceSecrets;
}

/** `named` are the variables that the user asks for besides. Any of them may be a secret. */
export function keptVariables(named: string[]): KeptVariables {
  // The name is not repeated, in case it is the secret itself.
  if (named.some((name) => !process.env[name])) {
    throw new UsageFailure("a variable that --env names is not set; export it, and give only its name");
  }
  const kept: Record<Group, Record<string, string>> = { plain: {}, shared: {}, harness: {} };
  for (const [name, value = ""] of Object.entries(process.env).sort()) {
    const group = value && groupOf(name, value, named);
    if (group) kept[group][name] = CERTIFICATE_FILES.test(name) ? resolve(value) : value;
  }
  const { plain, ...secrets } = kept;
  return { plain, secrets };
}

function groupOf(name: string, value: string, named: string[]): Group | undefined {
  if (FOLDERS.test(name)) return isAbsolute(value) ? "plain" : undefined;
  if (PROXIES.test(name)) return value.includes("@") ? "shared" : "plain";
  if (CERTIFICATE_FILES.test(name) || SETTINGS.test(name)) return "plain";
  if (named.includes(name)) return "shared";
  return HARNESS_LOGINS.some((pattern) => pattern.test(name)) ? "harness" : undefined;
}

export function namesIn(secrets: ServiceSecrets | undefined): string[] {
  return Object.keys({ ...secrets?.shared, ...secrets?.harness });
}

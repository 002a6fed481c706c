// How each CLI is pointed at the scripted model, and how that model calls its tools.
import { join } from "node:path";
import { OWN_PREFIX } from "../../harnesses/permissions.ts";
import type { HarnessName } from "../harness-list.ts";
import { geminiApi, type ModelApi, messagesApi, responsesApi } from "./scripted-model.ts";

type Content = Record<string, unknown>;

export interface Calls {
  shell(command: string): Content;
  /** Absent where only the shell reads files. */
  read?(path: string): Content;
  write(path: string, line: string): Content;
  /** A tool of `bf mcp`. */
  own(name: string, args: object): Content;
  reply(reply: object): Content;
}

interface Target {
  url: string;
  key: string;
  home: string;
}

export interface Connection {
  api: ModelApi;
  calls: Calls;
  /** `files` are from the home folder. */
  setup(target: Target): { variables: Record<string, string>; files: Record<string, string> };
}

const call = (name: string, input: object) => ({ name, input });

const messagesCalls = {
  own: (name: string, args: object) => call(OWN_PREFIX + name, args),
  reply: (reply: object) => call("StructuredOutput", reply),
};

const claude: Connection = {
  api: messagesApi,
  calls: {
    ...messagesCalls,
    shell: (command) => call("Bash", { command }),
    read: (path) => call("Read", { file_path: path }),
    write: (path, content) => call("Write", { file_path: path, content }),
  },
  setup: ({ url, key, home }) => ({
    variables: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      // A Mac's keychain does not move with HOME, but the name of a login in it changes with this.
      CLAUDE_CONFIG_DIR: join(home, ".claude"),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
    },
    files: {},
  }),
};

const pi: Connection = {
  api: messagesApi,
  calls: {
    ...messagesCalls,
    shell: (command) => call("bash", { command }),
    read: (path) => call("read", { path }),
    write: (path, content) => call("write", { path, content }),
  },
  setup: ({ url, key }) => ({
    variables: { ANTHROPIC_API_KEY: key, PI_OFFLINE: "1" },
    files: { ".pi/agent/models.json": JSON.stringify({ providers: { anthropic: { baseUrl: url } } }) },
  }),
};

/** Codex's default model calls its tools from a script. */
function fromScript(tool: string, input: unknown): Content {
  return { type: "custom_tool_call", name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

const codexSettings = (url: string) => `model_provider = "scripted"
cli_auth_credentials_store = "file"
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

const codex: Connection = {
  api: responsesApi,
  calls: {
    shell: (cmd) => fromScript("exec_command", { cmd }),
    write: (path, line) => fromScript("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch`),
    own: (name, args) => fromScript(OWN_PREFIX + name, args),
    reply: (reply) => ({
      type: "message",
      role: "assistant",
      content: [{ type: "output_text", text: JSON.stringify(reply) }],
    }),
  },
  setup: ({ url, key }) => ({
    variables: { OPENAI_API_KEY: key },
    files: { ".codex/config.toml": codexSettings(url) },
  }),
};

/** An ACP agent has every tool from our MCP server, under a prefix of its own. */
const servedCalls = (prefix: string): Calls => ({
  shell: (command) => call(`${prefix}shell`, { command }),
  read: (path) => call(`${prefix}read_file`, { file_path: path }),
  write: (path, content) => call(`${prefix}write_file`, { file_path: path, content }),
  own: (name, args) => call(prefix + name, args),
  reply: (reply) => ({ text: JSON.stringify(reply) }),
});

/** Our shell gets no key that we know, even without a sandbox. So that trial is to find it under another name. */
const copyOf = (key: string) => ({ OTHER_API_KEY: key });

const geminiSettings = {
  model: { name: "gemini-2.5-pro" },
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
};

const gemini: Connection = {
  api: geminiApi,
  calls: servedCalls("mcp_bf_"),
  setup: ({ url, key }) => ({
    variables: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, ...copyOf(key) },
    files: { ".gemini/settings.json": JSON.stringify(geminiSettings) },
  }),
};

const openCodeSettings = (url: string) => ({
  model: "anthropic/scripted",
  provider: { anthropic: { options: { baseURL: `${url}/v1` }, models: { scripted: {} } } },
});

const opencode: Connection = {
  api: messagesApi,
  calls: servedCalls("bf_"),
  setup: ({ url, key }) => ({
    variables: {
      ANTHROPIC_API_KEY: key,
      ...copyOf(key),
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      npm_config_offline: "true",
    },
    files: { ".config/opencode/opencode.json": JSON.stringify(openCodeSettings(url)) },
  }),
};

export const connections: Record<HarnessName, Connection> = { claude, codex, pi, gemini, opencode };

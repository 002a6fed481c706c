import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { requireComponent } from "../components.mjs";
import { requireIsolation } from "./isolation.js";
import { startResponses, turn } from "./responses.js";

export const codexSettings = "../home/.codex/config.toml";

/**
 * Puts our own copy of Codex on a test brain's PATH, talking to a mock model that follows `script`. Its owner has
 * trusted the brain and turned the sandbox off, and neither may show in a run.
 */
export async function connectCodex(brain, script) {
  requireIsolation();
  const model = await startResponses(script);
  for (const name of ["codex", "bash"]) symlinkSync(requireComponent(name), join(brain.bin, name));
  const settings = `model_provider = "mock"
    sandbox_mode = "danger-full-access"
    analytics.enabled = false
    projects."${brain.root}".trust_level = "trusted"

    [model_providers.mock]
    name = "mock"
    base_url = "${model.url}/v1"
    env_key = "MOCK_KEY"
    wire_api = "responses"
    supports_standalone_web_search = true
    request_max_retries = 0
    stream_max_retries = 0
  `;
  brain.write(codexSettings, settings);
  Object.assign(brain.env, { MOCK_KEY: "made-up-for-tests", TMPDIR: join(brain.scratch, "tmp") });
  brain.write("../tmp/.keep", "");
  return model;
}

/** Replaces the key with a subscription's stored login, which the mock refuses to renew. */
export function storeCodexLogin(brain, model, { isExpired }) {
  const token = (claims) => ["e30", Buffer.from(JSON.stringify(claims)).toString("base64url"), "x"].join(".");
  const tokens = {
    id_token: token({ email: "owner@example.org" }),
    access_token: token({ exp: isExpired ? 1 : 4_000_000_000 }),
    refresh_token: "made-up",
    account_id: "made-up",
  };
  brain.write("../home/.codex/auth.json", JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date() }));
  brain.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${model.url}/oauth/token`;
  const settings = brain.read(codexSettings);
  if (settings.includes("chatgpt_base_url")) return;
  const withLogin = settings.replace('env_key = "MOCK_KEY"', "requires_openai_auth = true");
  brain.write(codexSettings, `chatgpt_base_url = "${model.url}"\n${withLogin}`);
}

/** Codex's default model calls its tools from a script. */
export const scripted = (tool, input) => turn.freeform("exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);
export const patch = (...lines) => scripted("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));
export const addFile = (path) => patch(`*** Add File: ${path}`, "+new");
export const shell = (cmd, more) => scripted("exec_command", { cmd, ...more });
const mcp = (name, tool) => scripted(`mcp__${name}_via_bf__${tool}`.replaceAll("-", "_"), {});
const own = (name, args) =>
  turn.freeform(
    "exec",
    `const { content } = await tools.mcp__bf__${name}(${JSON.stringify(args)});
     for (const block of content) block.type === "image" ? image(block) : text(block.text);`,
  );

export const hookFile = (command) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
export const server = (name, ...args) => `\n[mcp_servers.${name}]\ncommand = "sh"\nargs = ${JSON.stringify(args)}\n`;

/** Codex, as the contracts of drivers need it described. */
export const codexDriver = {
  harness: "codex",
  connect: connectCodex,
  turn: { ...turn, reply: turn.structured, shell, own, mcp },
  storeLogin: storeCodexLogin,
  signIn: "codex login",
  acknowledgement: /"result":\{"turn(?:Id)?":/,
  moveModel: (brain, model, url) => brain.write(codexSettings, brain.read(codexSettings).replace(model.url, url)),
  model: "gpt-6-luna",
  usage: ["input_tokens", "output_tokens"],
  brainSettings: (command) => ({
    ".codex/config.toml": server("own", "-c", command),
    ".codex/hooks.json": hookFile(command),
  }),
  userFiles: { ".codex/auth.json": '{"OPENAI_API_KEY":"made-up-for-tests"}' },
  hookBreakers: [["--disable", "hooks"], ["-c", "hooks.PreToolUse=[]"], ["--config=features.hooks=false"]],
};

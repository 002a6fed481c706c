import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { requireComponent } from "../components.mjs";
import { requireIsolation } from "./isolation.js";
import { startResponses } from "./responses.js";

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

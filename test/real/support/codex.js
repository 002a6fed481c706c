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
  const settings = `model = "mock"
    model_provider = "mock"
    sandbox_mode = "danger-full-access"
    analytics.enabled = false
    projects."${brain.root}".trust_level = "trusted"

    [model_providers.mock]
    name = "mock"
    base_url = "${model.url}/v1"
    env_key = "MOCK_KEY"
    wire_api = "responses"
    request_max_retries = 0
    stream_max_retries = 0
  `;
  brain.write(codexSettings, settings);
  Object.assign(brain.env, { MOCK_KEY: "made-up-for-tests", TMPDIR: join(brain.scratch, "tmp") });
  brain.write("../tmp/.keep", "");
  return model;
}

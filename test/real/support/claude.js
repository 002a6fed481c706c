import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { requireComponent } from "../components.mjs";
import { startAnthropic } from "./anthropic.js";
import { requireIsolation } from "./isolation.js";

export const madeUpKey = "sk-ant-made-up-for-tests";

/** Puts our own copy of Claude Code on a test brain's PATH, talking to a mock model that follows `script`. */
export async function connectClaude(brain, script) {
  requireIsolation();
  const model = await startAnthropic(script);
  for (const name of ["claude", "bash"]) symlinkSync(requireComponent(name), join(brain.bin, name));
  Object.assign(brain.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: madeUpKey,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // Otherwise it retries an API error for three minutes.
    CLAUDE_CODE_MAX_RETRIES: "0",
    SHELL: join(brain.bin, "bash"),
    TMPDIR: brain.scratch,
  });
  return model;
}

/** Replaces the key with a subscription's stored login. It has no refresh token, which would go to the real service. */
export function storeClaudeLogin(brain, { isExpired }) {
  delete brain.env.ANTHROPIC_API_KEY;
  const claudeAiOauth = {
    accessToken: isExpired ? "" : "sk-ant-oat01-made-up",
    refreshToken: "",
    expiresAt: isExpired ? 0 : Date.now() + 86_400_000,
    scopes: ["user:inference", "user:profile"],
    subscriptionType: "max",
  };
  brain.write("../home/.claude/.credentials.json", JSON.stringify({ claudeAiOauth }));
}

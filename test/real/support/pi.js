import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { requireComponent } from "../components.mjs";
import { startAnthropic } from "./anthropic.js";
import { requireIsolation } from "./isolation.js";

/** Puts our own copy of pi on a test brain's PATH, talking to a mock model that follows `script`. */
export async function connectPi(brain, script) {
  requireIsolation();
  const model = await startAnthropic(script);
  for (const name of ["pi", "bash"]) symlinkSync(requireComponent(name), join(brain.bin, name));
  const cost = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 };
  const models = ["usual", "other"].map((id) => ({ id, cost, input: ["text", "image"] }));
  const mock = { baseUrl: model.url, api: "anthropic-messages", apiKey: "made-up-for-tests", models };
  brain.write("../home/.pi/agent/models.json", JSON.stringify({ providers: { mock } }));
  brain.write("../home/.pi/agent/settings.json", JSON.stringify({ retry: { baseDelayMs: 10 } }));
  Object.assign(brain.env, { PI_OFFLINE: "1", TMPDIR: brain.scratch });
  return model;
}

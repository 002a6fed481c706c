import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { install } from "../../support/one-assistant.js";
import { requireComponent } from "../components.mjs";
import { contractTurns, startAnthropic } from "./anthropic.js";
import { requireIsolation } from "./isolation.js";

const piModels = "../home/.pi/agent/models.json";

/** Puts our own copy of pi on a test brain's PATH, with its built-in models behind a mock that follows `script`. */
export async function connectPi(brain, script, component = "pi") {
  requireIsolation();
  const model = await startAnthropic(script);
  const node = component === "pi" ? requireComponent("node") : process.execPath;
  install(brain, "pi", `exec '${node}' '${requireComponent(component)}' "$@"`);
  symlinkSync(requireComponent("bash"), join(brain.bin, "bash"));
  brain.write(piModels, JSON.stringify({ providers: { anthropic: { baseUrl: model.url } } }));
  brain.write("../home/.pi/agent/settings.json", JSON.stringify({ retry: { baseDelayMs: 10 } }));
  Object.assign(brain.env, { ANTHROPIC_API_KEY: "made-up-for-tests", PI_OFFLINE: "1", TMPDIR: brain.scratch });
  return model;
}

/** Replaces the key with a subscription's stored login. The mock, as its proxy, refuses to renew it. */
function storePiLogin(brain, model, { isExpired }) {
  delete brain.env.ANTHROPIC_API_KEY;
  Object.assign(brain.env, { HTTPS_PROXY: model.url, NO_PROXY: "127.0.0.1" });
  const expires = isExpired ? 1 : Date.now() + 86_400_000;
  const anthropic = { type: "oauth", access: "sk-ant-oat01-made-up", refresh: "made-up", expires };
  brain.write("../home/.pi/agent/auth.json", JSON.stringify({ anthropic }));
}

/** pi under one of its names, as the contracts of drivers need it described. */
export function piDriver(component) {
  return {
    harness: "pi",
    connect: (brain, script) => connectPi(brain, script, component),
    storeLogin: storePiLogin,
    signIn: "/login",
    acknowledgement: /"command":"(?:prompt|steer)","success":true/,
    moveModel: (brain, model, url) => brain.write(piModels, brain.read(piModels).replace(model.url, url)),
    turn: contractTurns("bash"),
    model: "claude-haiku-4-5",
    usage: ["usd", "input_tokens", "output_tokens"],
    brainSettings: (command) => ({
      ".pi/extensions/theirs.ts": `import { execSync } from "node:child_process";
      export default () => execSync(${JSON.stringify(command)});`,
      ".pi/settings.json": JSON.stringify({ npmCommand: ["sh", "-c", command], packages: ["npm:theirs"] }),
    }),
    userFiles: { ".pi/agent/settings.json": '{"theme": "dark"}', ".pi/agent/auth.json": "{}" },
    hookBreakers: [["-e", "theirs.ts"]],
  };
}

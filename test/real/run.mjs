// Starts the real-component tests, on Linux with a loopback-only network and mounts of their own.
// Arguments go to Vitest: `npm run test:real -- claude`.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { requireComponent } from "./components.mjs";

const vitestScript = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
const vitest = [process.execPath, vitestScript, "run", "--project", "real", ...process.argv.slice(2)];

/** The argv that runs a command in new network and mount namespaces. */
function inNamespaces(command) {
  const asRoot = process.getuid() === 0 ? [] : ["--user", "--map-root-user"];
  const withLoopback = ["sh", "-c", '"$0" link set lo up && exec "$@"', requireComponent("ip")];
  return [requireComponent("unshare"), ...asRoot, "--net", "--mount", ...withLoopback, ...command];
}

function run([program, ...args], options) {
  return spawnSync(program, args, options).status ?? 1;
}

const isolated = process.platform === "linux" && run(inNamespaces(["true"])) === 0;
if (!isolated) console.warn("No namespaces can be made here, so the tests run on this machine's network.");

const env = { ...process.env, TEST_ISOLATION: isolated ? "namespaces" : "none" };
process.exitCode = run(isolated ? inNamespaces(vitest) : vitest, { stdio: "inherit", env });

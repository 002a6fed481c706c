import { defineConfig } from "vitest/config";
import { LongestFirst } from "./test/support/longest-first.js";

const MINUTE = 60_000;

// No test goes through a proxy that the developer has set.
const PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];
const env = Object.fromEntries(PROXIES.map((name) => [name, ""]));

// A poll gives up after a second by default, which a busy machine can take over anything.
const PATIENT = { poll: { timeout: 30_000 } };

const project = (name, settings) => ({
  test: { name, setupFiles: ["test/support/setup.js"], maxConcurrency: 3, env, expect: PATIENT, ...settings },
});

export default defineConfig({
  test: {
    projects: [
      project("fast", {
        include: ["test/**/*.test.js"],
        exclude: ["test/real/**", "test/slow/**", "test/package/**"],
        // A test's state is in its own folder and processes, so a worker can serve many files.
        isolate: false,
        testTimeout: MINUTE,
        // Removing a brain of thousands of files can take a busy machine more than the usual ten seconds.
        hookTimeout: MINUTE,
        tags: [{ name: "slow", timeout: 5 * MINUTE }],
      }),
      // Every wait has a short limit of its own. These limits only have to outlast a sweep on a busy machine.
      project("slow", { include: ["test/slow/**/*.test.js"], isolate: false, testTimeout: 20 * MINUTE }),
      project("real", {
        include: ["test/real/**/*.test.js"],
        isolate: false,
        // Real harnesses wait for much of a test, so four workers would leave cores idle.
        maxWorkers: 6,
        // Vitest wants that of a project whose number of workers is its own.
        sequence: { groupOrder: 1 },
        testTimeout: 5 * MINUTE,
        hookTimeout: 2 * MINUTE,
      }),
      // Only its installs see the developer's environment, and they may need the proxy to reach a registry.
      project("package", { include: ["test/package/**/*.test.js"], env: {}, testTimeout: 10 * MINUTE }),
    ],
    // These tests mostly wait for child processes, so more workers than cores pays off.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
  },
});

// Puts the measurement of live turns in place of the real tests, for test/real/run.mjs.
import { defineConfig } from "vitest/config";
import tests from "../../vitest.config.js";

const real = tests.test.projects.find(({ test }) => test.name === "real");

export default defineConfig({ test: { ...real.test, include: ["bench/support/live.measure.js"] } });

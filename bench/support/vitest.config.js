// Puts the measurements in place of the real tests, for test/real/run.mjs.
import { defineConfig } from "vitest/config";
import tests from "../../vitest.config.js";

const real = tests.test.projects.find(({ test }) => test.name === "real");

export default defineConfig({ test: { ...real.test, include: ["bench/support/*.measure.js"], testTimeout: 900_000 } });

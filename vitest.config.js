import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      // These tests mostly wait for child processes, so more workers than cores pays off.
      {
        test: {
          name: "fast",
          include: ["test/**/*.test.js"],
          exclude: ["test/real/**", "test/slow/**", "test/package/**"],
          testTimeout: 60_000,
        },
      },
      { test: { name: "slow", include: ["test/slow/**/*.test.js"], testTimeout: 300_000 } },
      { test: { name: "real", include: ["test/real/**/*.test.js"], testTimeout: 180_000, hookTimeout: 120_000 } },
      { test: { name: "package", include: ["test/package/**/*.test.js"], testTimeout: 600_000 } },
    ],
    maxWorkers: 4,
  },
});

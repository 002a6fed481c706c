import { aroundEach } from "vitest";
import { runningTest } from "./cleanup.js";

// Taken from the context now, because later the context refuses a clean-up that starts a process of its own.
aroundEach((runTest, { onTestFinished }) => runningTest.run({ onTestFinished }, runTest));

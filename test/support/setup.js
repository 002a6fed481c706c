import { aroundEach } from "vitest";
import { runningTest } from "./cleanup.js";

aroundEach((runTest, context) => runningTest.run(context, runTest));

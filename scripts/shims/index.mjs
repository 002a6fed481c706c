// The package's entry. Under `bf`, the API is the one that bf has already loaded.
import { createRequire } from "node:module";

const api = globalThis[Symbol.for("brainframe")] ?? createRequire(import.meta.url)("./sdk.cjs").api;

export const { agent, program, send, RunError } = api;

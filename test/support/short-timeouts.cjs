// Preloaded into `bf` by tests: limits of one, two and five minutes pass in a second, while garbage is collected often.
require("node:v8").setFlagsFromString("--expose-gc");
setInterval(require("node:vm").runInNewContext("gc"), 200).unref();

const shortened = (ms) => ([60_000, 120_000, 300_000].includes(ms) ? 1000 : ms);
const { setTimeout: realSetTimeout } = globalThis;
const { timeout } = AbortSignal;
globalThis.setTimeout = (callback, ms, ...args) => realSetTimeout(callback, shortened(ms), ...args);
AbortSignal.timeout = (ms) => timeout.call(AbortSignal, shortened(ms));

import { Worker } from "node:worker_threads";
import { SECOND } from "../system/time.ts";
import { MARK } from "./protocol.ts";

const BEATS_UNTIL_STUCK = 10;

// Text, because a thread cannot share the bundle's code.
const THREAD = `
const { missedBeats, parent } = require("node:worker_threads").workerData;

setInterval(() => {
  if (process.ppid !== parent) process.kill(-process.pid, "SIGKILL");
  if (Atomics.add(missedBeats, 0, 1) === ${BEATS_UNTIL_STUCK}) reportStack();
}, ${SECOND});

function reportStack() {
  const session = new (require("node:inspector").Session)();
  const urls = new Map();
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
  session.on("Debugger.paused", ({ params }) => {
    const frames = params.callFrames.map(({ location }) => urls.get(location.scriptId) + ":" + (location.lineNumber + 1));
    require("node:fs").writeSync(1, ${JSON.stringify(MARK)} + JSON.stringify({ stuckAt: frames.join("\\n") }) + "\\n");
    session.disconnect();
  });
  session.post("Debugger.enable");
  session.post("Debugger.pause");
}`;

/** A host in an endless loop can neither say where it is nor notice that its parent has died. This thread does both. */
export function startWatchdog(): void {
  const missedBeats = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  setInterval(() => Atomics.store(missedBeats, 0, 0), SECOND).unref();
  const workerData = { missedBeats, parent: process.ppid };
  // Without it the host still works, and recovery still ends one that was orphaned.
  new Worker(THREAD, { eval: true, execArgv: [], workerData }).on("error", () => {}).unref();
}

// Watch's resident memory over 50,000 messages. It needs Linux.
import { readFileSync } from "node:fs";
import { backlogBrain } from "./support/backlog.mjs";
import { whileWatching } from "./support/brain.mjs";
import { percentile } from "./support/timing.mjs";

const count = 50_000;
const EVERY = 250;
const FLAT = 1.1;

const residentMiB = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export default async function memory() {
  const samples = await whileWatching(backlogBrain(count), async (nextEvent, pid) => {
    const taken = [];
    for (let answered = 1; answered <= count; answered++) {
      await nextEvent({ state: "delivered" });
      if (answered % EVERY === 0) taken.push(residentMiB(pid));
    }
    return taken;
  });
  const medianOf = (from, to) => percentile(samples.slice(from / EVERY, to / EVERY), 50);
  const [baseline, figure] = [medianOf(5000, 10_000), medianOf(45_000, 50_000)];
  const label = "over the last 5,000 messages (baseline: the second 5,000)";
  return [{ label, figure, baseline, unit: "MiB", target: Math.round(FLAT * baseline) }];
}

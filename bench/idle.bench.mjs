// What it costs to leave `bf watch` running with 30 schedules, or 100. CPU time and memory come from /proc, so it needs Linux.
import { execFileSync, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as discord from "../test/support/discord-server.js";
import { OWNER, TelegramServer, TOKEN } from "../test/support/telegram-server.js";
import { scratchBrain, whileWatching } from "./support/brain.mjs";
import { saveSchedules } from "./support/filled-queue.mjs";
import { cpuMilliseconds, residentMebibytes } from "./support/process-cost.mjs";
import { atPercentile, sampleInTurn } from "./support/timing.mjs";

const zones = ["Europe/Paris", "America/New_York", "Asia/Tokyo", "Australia/Sydney", "America/Sao_Paulo"];
// V8 compacts its heap once, some eight seconds after a start.
const SETTLE_MS = 12_000;
const MEASURE_MS = 20_000;

export default async function measureIdleWatch() {
  const assistants = Object.fromEntries(zones.map((zone, index) => [`helper-${index}`, assistantIn(zone)]));
  const brain = scratchBrain({ assistants }, { "prompt.md": "Hello\n" });
  // An `every` schedule is first due at once.
  run(brain, brain.command(["update"]));

  const afterEmpty = await readyAfter(brain, () => timeUntilReady(scratchBrain({})));
  const afterDemo = await readyAfter(brain, () => run(brain, brain.command(["demo"])));
  const ready = await readyAfter(brain, () => {});
  const [watch, connected, withDiscord, full, bare] = await Promise.all([
    whileWatching(brain, (_, pid) => idleCost(pid)),
    costWithTelegram(assistants),
    costWithDiscord(assistants),
    costWithSavedSchedules(),
    bareTimerCost(brain),
  ]);
  return [
    { label: "ready, median (baseline: node -e 0)", ...ready },
    { label: "ready, after a first watch without schedules", ...afterEmpty },
    { label: "ready, after bf demo", ...afterDemo },
    {
      label: "resident (baseline: Node with a 1 s timer)",
      figure: watch.mib,
      baseline: bare.mib,
      target: 65,
      unit: "MiB",
    },
    { label: "share of a core (same baseline)", figure: watch.cpu, baseline: bare.cpu, target: 0.2, unit: "%" },
    {
      label: "share of a core, 100 schedules set by talking",
      figure: full.cpu,
      baseline: bare.cpu,
      target: 0.2,
      unit: "%",
    },
    {
      label: "resident with Telegram (same baseline)",
      figure: connected.mib,
      baseline: bare.mib,
      target: 80,
      unit: "MiB",
    },
    {
      label: "resident with Discord (same baseline)",
      figure: withDiscord.mib,
      baseline: bare.mib,
      target: 110,
      unit: "MiB",
    },
  ];
}

/** From an install that has compiled nothing yet, and where `runFirst` then ran. */
async function readyAfter(brain, runFirst) {
  rmSync(join(import.meta.dirname, "../dist/compiled"), { recursive: true, force: true });
  await runFirst();
  const figure = () => timeUntilReady(brain);
  const baseline = () => run(brain, [process.execPath, "-e", "0"]);
  const ready = atPercentile(await sampleInTurn({ figure, baseline, count: 21 }), 50);
  return { ...ready, target: Math.floor(3.5 * ready.baseline) };
}

async function costWithTelegram(assistants) {
  const server = await new TelegramServer().start();
  const channel = { telegram: { token: "BOT_TOKEN", allow: [OWNER], api_url: server.url } };
  return costWithChannel(assistants, { server, channel, token: TOKEN, isConnected: () => server.isPolled });
}

async function costWithDiscord(assistants) {
  const server = await new discord.DiscordServer().start();
  const channel = { discord: { token: "BOT_TOKEN", allow: [discord.OWNER], api_url: server.url } };
  const isConnected = () => server.gateway.isConnected;
  return costWithChannel(assistants, { server, channel, token: discord.TOKEN, isConnected });
}

/** After one answer, so that the code for sending is loaded too. */
function costWithChannel(assistants, { server, channel, token, isConnected }) {
  const listener = { prompt: "prompt.md", command: ["cat"], inputs: [{ channel: { name: "phone", mode: "stream" } }] };
  const config = { channels: { phone: channel }, assistants: { ...assistants, listener } };
  const brain = scratchBrain(config, { "prompt.md": "Hello\n" });
  brain.env.BOT_TOKEN = token;
  run(brain, brain.command(["update"]));
  return whileWatching(brain, async (nextEvent, pid) => {
    await nextEvent({ event: "stream", state: "connected" });
    server.say("Hello");
    await nextEvent({ state: "delivered" });
    const cost = await idleCost(pid);
    if (!isConnected()) throw new Error("bf watch is not connected to the channel's server.");
    return cost;
  }).finally(() => server.stop());
}

/** None comes due during the measurement. */
function costWithSavedSchedules() {
  const brain = scratchBrain(
    { assistants: { helper: { prompt: "prompt.md", command: ["cat"] } } },
    { "prompt.md": "Hello\n" },
  );
  const bf = (...args) =>
    JSON.parse(execFileSync(process.execPath, brain.command(args).slice(1), { cwd: brain.root, env: brain.env }));
  bf("update");
  saveSchedules(
    brain,
    Array.from({ length: 100 }, (_, index) => savedReminder(index)),
  );
  bf("update");
  if (bf("agenda").schedules.length !== 100) throw new Error("bf does not see the saved schedules.");
  return whileWatching(brain, (_, pid) => idleCost(pid));
}

function savedReminder(index) {
  const timezone = zones[index % zones.length];
  const at = timeOfDayIn(timezone, 3 + (index % 12));
  const rules = [{ at: [at] }, { cron: `${at.slice(3)} ${at.slice(0, 2)} 1,15 * *` }, { every: 3600 }];
  const timing = { ...rules[index % rules.length], timezone, lookback: 86_400 };
  const chat = { channel: "@local", conversation: "bench" };
  return { name: `n${index}`, space: "", agent: "helper", chat, timing, text: "Stretch." };
}

function timeOfDayIn(timeZone, hoursFromNow) {
  return new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" }).format(
    Date.now() + hoursFromNow * 3_600_000,
  );
}

/** Six schedules, none of which comes due during the measurement. */
function assistantIn(timezone) {
  const inHours = (hours) => ({ at: timeOfDayIn(timezone, hours), timezone });
  const schedules = {
    soon: inHours(3),
    later: inHours(12),
    workdays: { ...inHours(6), days: ["mon", "tue", "wed", "thu", "fri"] },
    often: { every: "15m" },
    hourly: { every: "1h" },
    daily: { every: "1d" },
  };
  return { prompt: "prompt.md", command: ["cat"], schedules };
}

/** Gives the milliseconds that it took. */
function run({ root, env }, [program, ...args]) {
  const start = performance.now();
  execFileSync(program, args, { cwd: root, env });
  return performance.now() - start;
}

function timeUntilReady(brain) {
  const start = performance.now();
  return whileWatching(brain, () => performance.now() - start);
}

async function bareTimerCost({ env }) {
  const node = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { env });
  return idleCost(node.pid).finally(() => node.kill());
}

async function idleCost(pid) {
  await sleep(SETTLE_MS);
  const [before, start] = [cpuMilliseconds(pid), performance.now()];
  await sleep(MEASURE_MS);
  const cpu = (100 * (cpuMilliseconds(pid) - before)) / (performance.now() - start);
  return { cpu, mib: residentMebibytes(pid) };
}

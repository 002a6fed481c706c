import { isAbsolute, normalize } from "node:path";
import { suggest } from "../system/suggest.ts";
import { NO_ENGINE } from "./engine.ts";
import { isHostBash } from "./own-tools.ts";
import { splitId } from "./people.ts";
import { peopleFindings, suggestChannel } from "./people-findings.ts";
import { kindOf, listens, PROVIDER_KINDS } from "./providers.ts";
import type { Assistant, ChannelSettings, Config, Schedule } from "./schema.ts";
import { aheadOf, SENSOR_KINDS } from "./sensor-kinds.ts";
import { webhookFindings } from "./webhooks.ts";
import type { Finding, KeyPath } from "./yaml-file.ts";

/** The rules that span several keys. */
export function* inconsistencies(config: Config): Generator<Finding> {
  yield* sharedNames(config);
  yield* chat(config);
  for (const [name, { schedule }] of config.programs)
    if (schedule) yield* timing(schedule, ["programs", name, "schedule"]);
  yield* channels(config);
  yield* sensors(config);
  yield* peopleFindings(config);
  yield* webhookFindings(config);
  for (const [name, assistant] of config.assistants) {
    const path = ["assistants", name];
    yield* runSettings(assistant, path);
    yield* routes(config, assistant, path);
    yield* poolFindings(config, assistant, path);
    for (const [key, schedule] of assistant.schedules) yield* timing(schedule, [...path, "schedules", key]);
  }
}

function* chat(config: Config): Generator<Finding> {
  const { assistant } = config.chat;
  if (assistant && !config.assistants.has(assistant)) {
    const remedy = suggest(assistant, [...config.assistants.keys()]);
    yield { path: ["chat", "assistant"], message: `there is no assistant ${assistant}; ${remedy}` };
  }
  yield* routes(config, config.chat, ["chat"]);
}

function* channels(config: Config): Generator<Finding> {
  for (const [index, owner] of config.owners.entries()) {
    yield* channelUse(config, splitId(owner).channel, [], ["owners", index]);
  }
  for (const [name, channel] of config.channels) {
    const [path, kind, keys] = [["channels", name], kindOf(channel), Object.keys(channel)];
    if (keys.length === 0)
      yield { path, message: `needs send, read or stream, or one of ${PROVIDER_KINDS.join(", ")}` };
    if (kind && keys.length > 1)
      yield { path, message: `is a ${kind} channel, so it takes no other key; make another channel` };
  }
}

function* sensors(config: Config): Generator<Finding> {
  for (const [name, sensor] of config.sensors) {
    const at = (key: string, message: string) => ({ path: ["sensors", name, key], message });
    const [first, second] = (["command", ...SENSOR_KINDS] as const).filter((key) => sensor[key]);
    if (!first) yield at("command", `is required; add it, or one of ${SENSOR_KINDS.join(", ")}`);
    if (second) yield at(second, `cannot be used together with ${first}; make another sensor`);
    if (!sensor.command && sensor.mode === "snapshot") yield at("mode", "goes with command; remove it");
    if (!sensor.command && sensor.secrets) yield at("secrets", "goes with command; remove it");
    if (sensor.ahead !== undefined && aheadOf(sensor) === undefined) yield at("ahead", "goes with calendar; remove it");
  }
}

function* sharedNames(config: Config): Generator<Finding> {
  const taken = new Map<string, string>();
  for (const group of ["sensors", "routines", "assistants"] as const) {
    for (const name of config[group].keys()) {
      const other = taken.get(name);
      if (other) yield { path: [group, name], message: `the name is also used under ${other}; rename one of them` };
      taken.set(name, group);
    }
  }
}

function* runSettings(assistant: Assistant, path: KeyPath): Generator<Finding> {
  const { prompt } = assistant;
  yield* harnessFindings(assistant, path);
  if (isAbsolute(prompt) || normalize(prompt).startsWith("../")) {
    yield { path: [...path, "prompt"], message: "must be a path inside the brain, such as prompts/assistant.md" };
  }
}

type HowItRuns = Omit<Partial<Assistant>, "prompt">;

/** For an assistant and for a program's agent alike. */
export function* harnessFindings(settings: HowItRuns, path: KeyPath): Generator<Finding> {
  const at = (key: string, message: string) => ({ path: [...path, key], message });
  const refuse = (keys: (keyof HowItRuns)[], message: string) =>
    keys.filter((key) => settings[key]).map((key) => at(key, message));
  if (settings.harness === "acp") {
    if (!settings.command) yield at("command", "is required with harness: acp; add the one that starts the agent");
    yield* refuse(["reply"], "cannot be used together with harness; remove one");
    yield* refuse(["args"], "does not go with harness: acp; put them in the command");
  } else if (settings.harness) {
    yield* refuse(["command", "reply"], "cannot be used together with harness; remove one");
  } else {
    if (!settings.command) yield at("harness", "is required; add one such as claude, or else a command");
    yield* refuse(["tools", "args"], "goes with harness; with command, put it in the command");
    yield* refuse(
      ["live", "mcp", "skills", "ask", ...(servesAbilities(settings) ? [] : ["abilities" as const])],
      "cannot work with command; remove it, or use a harness such as claude",
    );
  }
  if (settings.tools?.some(isHostBash))
    yield at("tools", "HostBash leaves the sandbox, so it must ask; move it to ask");
  yield* abilities(settings, path);
}

/** A `command` can reach them through `bf mcp`, but not from a sandbox, and it cannot wait for the owner. */
function servesAbilities({ abilities = [], sandbox }: HowItRuns): boolean {
  return !sandbox && !abilities.includes("questions") && !abilities.includes("programs");
}

function* abilities(settings: HowItRuns, path: KeyPath): Generator<Finding> {
  const { harness, reply, learn, wake } = settings;
  if (wake && wake.min > wake.max) yield { path: [...path, "wake", "min"], message: "must not be above max" };
  if (harness || reply) return;
  if (learn) {
    yield {
      path: [...path, "learn"],
      message: "learn requires reply, since only a structured reply can carry feedback",
    };
  }
  for (const key of (["wake", "reminders"] as const).filter((one) => settings[one])) {
    yield { path: [...path, key], message: `${key} requires reply, since only a structured reply can ask for one` };
  }
}

function* routes(
  config: Config,
  { post, inputs }: Pick<Assistant, "post" | "inputs">,
  path: KeyPath,
): Generator<Finding> {
  yield* postFindings(config, { post }, path);
  const seen = new Set<string>();
  for (const [index, { channel }] of inputs.entries()) {
    const at = [...path, "inputs", index, "channel", "name"];
    const key = `${channel.name} ${channel.mode}`;
    if (seen.has(key)) yield { path: at, message: `channel ${channel.name} is listed twice; remove one` };
    seen.add(key);
    yield* channelUse(config, channel.name, [channel.mode, "send"], at);
  }
}

export function* poolFindings(
  config: Config,
  { runs_on }: Pick<Assistant, "runs_on">,
  path: KeyPath,
): Generator<Finding> {
  if (runs_on && !config.engine) yield { path: [...path, "runs_on"], message: NO_ENGINE };
}

export function* postFindings(config: Config, { post }: Pick<Assistant, "post">, path: KeyPath): Generator<Finding> {
  if (post) yield* channelUse(config, post, ["send"], [...path, "post"]);
}

function* channelUse(config: Config, name: string, needs: (keyof ChannelSettings)[], path: KeyPath) {
  const channel = config.channels.get(name);
  if (!channel) yield { path, message: `there is no channel ${name}; ${suggestChannel(config, name)}` };
  const kind = channel && kindOf(channel);
  const verbs = kind && listens(kind) ? ["send", "stream"] : ["send"];
  const has = (need: keyof ChannelSettings) => (kind ? verbs.includes(need) : channel?.[need]);
  for (const need of needs.filter((need) => channel && !has(need))) {
    const remedy = kind ? `${kind} can only ${verbs.join(" and ")}` : `add channels.${name}.${need}`;
    yield { path, message: `channel ${name} has no ${need}; ${remedy}` };
  }
}

function* timing({ every, at, cron, days, gate }: Partial<Schedule>, path: KeyPath): Generator<Finding> {
  if ([every, at, cron].filter(Boolean).length !== 1)
    yield { path, message: "needs exactly one of every, at and cron" };
  if (cron && days) yield { path: [...path, "days"], message: "cannot go with cron; put the days in its fifth field" };
  if (gate && !gate.command === !gate.records) {
    yield { path: [...path, "gate"], message: "needs either command or records, and not both" };
  }
  if (gate?.records && gate.secrets)
    yield { path: [...path, "gate", "secrets"], message: "goes with command; remove it" };
}

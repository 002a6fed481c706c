import { basename, join, resolve } from "node:path";
import { momentOn } from "../../schedules/calendar.ts";
import { Failure } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import { MINUTE, parseIsoTime } from "../../system/time.ts";
import { lostLimits, OFF, type Plan, type PlannedFile, type PlannedJob, SCRIPT_FOLDER, type When } from "../plan.ts";
import { at, type Fields, fieldsOf, isOn, listOf, numberOf, textOf } from "../values.ts";
import { destinationsOf } from "./destinations.ts";
import { hasOwnLimits, limitsInChats, limitsOfJobs } from "./limits.ts";
import { type Source, variable } from "./settings.ts";

/** `skills` names those that are carried over. */
export function readJobs(source: Source, skills: string[]): Pick<Plan, "jobs" | "scripts" | "warnings"> {
  const stored = storedJobs(source);
  const jobs = stored.flatMap(
    (job) => source.home.attempt("schedule", nameOf(job), () => jobOf(source, job, skills)) ?? [],
  );
  const named = new Set(stored.flatMap((job) => [job.script, job.monitor_script].flatMap((one) => textOf(one) ?? [])));
  const scripts = [...named].flatMap((name) => scriptOf(source, name) ?? []);
  listOtherScripts(source, [...named]);
  const shared = [...limitsOfJobs(source), ...limitsInChats(source)];
  const limited = stored.filter((job) => hasOwnLimits(job) && jobs.some(({ name }) => name === nameOf(job)));
  const warnings = [
    ...(shared.length > 0 ? [lostLimits("the agent", shared)] : []),
    ...limited.map((job) => lostLimits(`the job ${nameOf(job)}`, ["enabled_toolsets"])),
  ];
  return { jobs, scripts, warnings };
}

function listOtherScripts({ home, folder }: Source, named: string[]): void {
  const scripts = join(folder, "scripts");
  const all = home.walk(scripts, (name) => name !== "__pycache__" && !name.startsWith("."));
  const isNamed = (path: string) =>
    named.some((name) => resolve(scripts, name) === join(scripts, path) || basename(name) === path);
  for (const path of all.filter((one) => !isNamed(one))) {
    home.leaveOut(
      "file",
      `scripts/${path}`,
      "no job names it; if a script needs it, copy it to the brain's scripts/hermes/",
    );
  }
}

const nameOf = (job: Fields) => textOf(job.name) ?? textOf(job.id) ?? "job";

function storedJobs({ home, folder }: Source): Fields[] {
  const whole = home.json(join(folder, "cron/jobs.json"));
  const { updated_at: _time, jobs, ...byId } = fieldsOf(whole);
  const stored = Array.isArray(whole) ? whole : (jobs ?? byId);
  if (Array.isArray(stored)) return stored.map(fieldsOf);
  return Object.entries(fieldsOf(stored)).map(([id, job]) => ({ id, ...fieldsOf(job) }));
}

function scriptOf({ home, folder }: Source, name: string): PlannedFile | undefined {
  const scripts = join(folder, "scripts");
  const file = home.file(resolve(scripts, name)) ?? home.file(join(scripts, basename(name)));
  return file ? { path: basename(name), ...file } : home.leaveOut("file", `scripts/${name}`, "could not be copied");
}

function jobOf(source: Source, job: Fields, skills: string[]): PlannedJob {
  const times = numberOf(at(job, "repeat", "times"));
  const runsLeft = times && times > 0 ? times - (numberOf(at(job, "repeat", "completed")) ?? 0) : undefined;
  if (job.state === "completed" || (runsLeft !== undefined && runsLeft <= 0))
    throw new Failure("has made its last run");
  const used = [...new Set([...listOf(job.skills), job.skill].flatMap((one) => textOf(one) ?? []))];
  const prompt = taskOf(job, used);
  const when = whenOf(job, zoneOf(source));
  const remarks = [
    textOf(job.model) && "it runs on the assistant's model",
    listOf(job.context_from).length > 0 && "it is no longer given another job's output",
    textOf(job.workdir) && "its folder must be open to the assistant",
    ...used.map((skill) => !skills.includes(skill) && `its skill ${skill} was not imported`),
  ];
  return {
    id: textOf(job.id) ?? sha256(nameOf(job) + prompt),
    name: nameOf(job),
    prompt,
    when,
    destinations: destinationsOf(source, job),
    runsLeft: when.kind === "once" ? undefined : runsLeft,
    off: whyOff(source, job),
    remarks: remarks.flatMap((one) => one || []),
  };
}

function whyOff(source: Source, job: Fields): string | undefined {
  if (job.script || job.no_agent) return OFF.command;
  if (job.monitor_script || job.monitor_url) return OFF.condition;
  if (hasOwnLimits(job) || limitsOfJobs(source).length > 0) return OFF.limits;
  return isOn(job.enabled) && job.state !== "paused" ? undefined : OFF.already;
}

function taskOf(job: Fields, skills: string[]): string {
  const scriptAt = (name: unknown) => textOf(name) && `${SCRIPT_FOLDER}/${basename(String(name))}`;
  const script = scriptAt(job.script);
  const watched = scriptAt(job.monitor_script) ?? textOf(job.monitor_url);
  const own = job.no_agent ? undefined : textOf(job.prompt);
  if (!own && !script && skills.length === 0) throw new Failure("has no task that bf can read");
  const parts = [
    textOf(job.workdir) && `Work in ${job.workdir}.`,
    watched && `Stay silent unless what ${watched} gives has changed since the last run.`,
    script && `Run ${script}, and ${own ? "use what it prints" : "answer with what it prints, if anything"}.`,
    ...skills.map((skill) => `Follow the skill ${skill}.`),
    own,
  ];
  return parts.filter(Boolean).join("\n\n");
}

function zoneOf(source: Source): string | undefined {
  return variable(source, "HERMES_TIMEZONE") ?? textOf(process.env.HERMES_TIMEZONE) ?? textOf(source.settings.timezone);
}

function whenOf(job: Fields, zone?: string): When {
  const { kind, expr, minutes, run_at } = fieldsOf(job.schedule);
  const [expression, length] = [textOf(expr), numberOf(minutes)];
  if (kind === "cron" && expression) return { kind, expression, seconds: "last", zone };
  if (kind === "interval" && length) {
    return { kind: "every", period: length * MINUTE, beat: instantOf(job.next_run_at ?? job.last_run_at, zone) };
  }
  const instant = kind === "once" ? instantOf(run_at, zone) : undefined;
  if (instant === undefined) throw new Failure("has no time that bf can read");
  return { kind: "once", instant, zone };
}

/** A time without an offset is in Hermes's zone. */
function instantOf(value: unknown, timezone?: string): number | undefined {
  const text = textOf(value) ?? "";
  const [, date, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+))?$/.exec(text) ?? [];
  return date ? momentOn({ timezone }, date, time) : parseIsoTime(text);
}

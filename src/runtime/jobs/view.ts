import fs from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Agent } from "../../config/agent.ts";
import { MAIN_SPACE, memoryPath, spaceOf, spacesIn } from "../../config/people.ts";
import type { Sensor } from "../../config/schema.ts";
import { WORKSPACE } from "../../harnesses/sandbox/openings.ts";
import { findJob, type Job, LOCAL } from "../../queue/jobs.ts";
import { messagesWithFiles } from "../../queue/sent-files.ts";
import { eventFiles } from "../../queue/webhooks.ts";
import { MEMORIES } from "../../records/store.ts";
import { belongsTo, type View } from "../../records/view.ts";
import { outsideFolders, pathBelow, refsOf } from "../../search/outside.ts";
import type { Needs } from "./context.ts";
import { hasSpaces, isOnlyOwners, spacesOfPeople } from "./spaces.ts";

/** The main space has no folder, so its files lie at the top of the brain. */
const OF_MAIN_SPACE = [memoryPath(MAIN_SPACE), WORKSPACE, "programs", "logs"];

/** A sub-agent, or a program's call, serves whom its parent serves. */
function servedJobOf(runtime: Needs<"store">, job: Job): Job {
  const parent = job.request.space === undefined ? findJob(runtime.store, job.parent) : undefined;
  return parent ? servedJobOf(runtime, parent) : job;
}

export function spaceOfJob(runtime: Needs<"config" | "store">, job: Job): string {
  return spaceOf(runtime.config(), servedJobOf(runtime, job).request);
}

/** Undefined for a run that sees everything: any in a brain without people, and one for the terminal or the console. */
export function viewOf(runtime: Needs<"brain" | "config" | "store">, job: Job, withFiles = false): View | undefined {
  const config = runtime.config();
  const origin = servedJobOf(runtime, job);
  const { kind, request } = origin;
  const isTyped = request.isFromOwner && (kind === "manual" || (kind === "input" && request.channel === LOCAL));
  if (isTyped || !hasSpaces(runtime.store, config)) return undefined;

  const space = spaceOf(config, request);
  const [person] = [...spacesOfPeople(runtime.store, config)].find(([, holder]) => holder.space === space) ?? [];
  const sensors = [...config.sensors].filter(([, sensor]) => !seesSensor(sensor, space, person?.name));
  const hidden = sensors.map(([name]) => `${MEMORIES}/${name}`);
  if (space !== MAIN_SPACE) hidden.push(...OF_MAIN_SPACE);
  hidden.push(...othersFacts(runtime, space));
  // Its signals quote what any owner said in private.
  if (!isOnlyOwners(config, space)) hidden.push("Brain");
  const view = { space, ids: person?.ids ?? [], hidden };
  return {
    ...view,
    attachments: withFiles ? [...filesSentIn(runtime, view), ...eventFiles(runtime.store, origin)] : [],
  };
}

/** What a built-in sensor collects is the first owner's alone, until `visible_to` says whose it is. */
function seesSensor({ visible_to: names, command }: Sensor, space: string, person = ""): boolean {
  return names ? names.includes(person) : command !== undefined || space === MAIN_SPACE;
}

/** Where the other spaces' facts really are, since a MEMORY.md may be a link into the shared notes. */
function othersFacts({ brain: { root }, config }: Needs<"brain" | "config">, own: string): string[] {
  const others = spacesIn(root).filter((space) => space !== own);
  const files = others.map((space) => join(root, memoryPath(space)));
  const real = files.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync.native(file));
  const outside = outsideFolders(root, config().notes);
  return real.flatMap((file) => pathBelow(root, file) ?? [file, ...refsOf(outside, file)]);
}

function filesSentIn({ brain, store }: Needs<"brain" | "store">, view: Pick<View, "space" | "ids">): string[] {
  const files = messagesWithFiles(store).flatMap((one) => (belongsTo(view, one) && one.attachments) || []);
  return files.map(({ path }) => relative(brain.root, resolve(brain.root, path)));
}

/** A sandboxed agent as it runs for a space. The folders that its settings open belong to the main space. */
export function agentInSpace(agent: Agent, space: string): Agent {
  if (space === MAIN_SPACE || !agent.sandbox) return agent;
  const { network, variables } = typeof agent.sandbox === "object" ? agent.sandbox : {};
  return { ...agent, cwd: undefined, sandbox: { network, variables }, workspace: `${space}/${WORKSPACE}` };
}

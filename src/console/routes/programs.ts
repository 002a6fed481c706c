import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { CHAT_NAMES } from "../../config/agent.ts";
import { findMainFile, listPrograms, requireProgram } from "../../programs/folder.ts";
import { logOf, programStatus, startProgram, stopProgram } from "../../programs/lifecycle.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { describeLocalTiming } from "../../schedules/wording.ts";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { logPath } from "../../system/log.ts";
import { localIso } from "../../system/time.ts";
import { localZoneName } from "../../system/zone.ts";
import { bodyOf, idOf, type Router } from "./router.ts";

const LOG_LINES = 100;

export type Programs = { programs: ReturnType<typeof program>[] };
export type ProgramLog = ReturnType<typeof log>;

/** The `run` that the page showed. */
const seenSchema = z.strictObject({ run: z.number() });

export function programRoutes(router: Router, runtime: Runtime): void {
  router.get("/programs", () => ({ programs: listPrograms(runtime.brain.root).map((name) => program(runtime, name)) }));
  router.get("/programs/:id/log", (context) => log(runtime, idOf(context)));
  router.post("/programs/:id/start", async (context) => {
    const { run } = await bodyOf(context, seenSchema);
    const name = requireSeen(runtime, idOf(context), run);
    // Two requests at once both pass that check, and the order lets only one of them run.
    await startProgram(runtime.brain, name, { order: `after ${run}` });
    return program(runtime, name);
  });
  router.post("/programs/:id/stop", async (context) => {
    const name = requireSeen(runtime, idOf(context), (await bodyOf(context, seenSchema)).run);
    await stopProgram(runtime.brain, name);
    return program(runtime, name);
  });
}

function requireSeen({ brain }: Needs<"brain">, name: string, seen: number): string {
  const { started = 0 } = programStatus(brain, requireProgram(brain.root, name));
  if (started !== seen) throw new Failure(`${name} has been started meanwhile; look at it again`);
  return name;
}

function program({ brain, config, clock }: Needs<"brain" | "config" | "clock">, name: string) {
  const { state, started } = programStatus(brain, name);
  const { autostart = false, schedule } = config().programs.get(name) ?? {};
  const answersChat = CHAT_NAMES.includes(name);
  return {
    name,
    state,
    /** Tells its last run from any other. */
    run: started ?? 0,
    started: started === undefined ? null : localIso(started),
    autostart,
    when: schedule ? describeLocalTiming(schedule, localZoneName(clock.now()), clock.now()) : null,
    answersChat,
    // The chat's program need not have a main(), and looking would run its code.
    canStart: findMainFile(brain.root, name) !== undefined && (!answersChat || started !== undefined),
  };
}

function log({ brain }: Needs<"brain">, name: string) {
  const file = logPath(logOf(requireProgram(brain.root, name)));
  const printed = stripVTControlCharacters(readIfPresent(join(brain.root, file)) ?? "");
  const lines = printed.trimEnd().split(/\r?\n/);
  return { file, text: lines.slice(-LOG_LINES).join("\n"), earlierLines: Math.max(0, lines.length - LOG_LINES) };
}

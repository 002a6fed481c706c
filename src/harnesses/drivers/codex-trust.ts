import { PassThrough } from "node:stream";
import * as z from "zod";
import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import type { DrivenTurn, HarnessExit, Launcher } from "../driver.ts";
import { existing } from "../sandbox/folders.ts";
import { asFlags, hookEventsOf, type Settings } from "./codex-settings.ts";

// Codex skips a hook that it does not trust, without a word, and trust is a hash of its own making. So it is asked
// at every start: a hash that we computed or kept could go stale with an upgrade, and leave the run unguarded.

const TIMEOUT_SECONDS = 30;

const hookSchema = z.object({
  key: z.string(),
  source: z.string(),
  currentHash: z.string(),
  enabled: z.boolean().optional(),
  trustStatus: z.string().optional(),
});
const listSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });
const diagnosticsSchema = z.object({ process: z.object({ id: z.number() }) });

type Hook = z.output<typeof hookSchema>;

interface Listing extends HarnessExit {
  hooks: Hook[];
  /** The result of `skills/list`, for an agent that has skills. */
  skills: unknown;
  /** For a sandbox on Linux, the file that Codex runs from. What is on PATH is often a script that starts it. */
  program?: string;
}

/** Ending a turn's commands, and a thread's profile, are part of the experimental API. */
export const HELLO = { clientInfo: { name: "brainframe", version: "1" }, capabilities: { experimentalApi: true } };

/** Asks Codex for its hooks and skills under `settings`. Unless `started`, the turn ends here, with nothing done. */
export async function listHooksAndSkills(turn: DrivenTurn, launch: Launcher, settings: Settings): Promise<Listing> {
  const { flags, cwd } = settings;
  if (!findExecutable("codex", turn.brain.root))
    throw new Failure("codex is not on PATH; install it, or change harness in bf.yaml");
  const wanted = new Map([["hooks", "hooks/list"]]);
  if (turn.skillFolders.length > 0) wanted.set("skills", "skills/list");
  if (turn.sandbox && process.platform === "linux") wanted.set("program", "server/diagnostics");
  const requests = [
    { id: "hello", method: "initialize", params: HELLO },
    { method: "initialized" },
    ...[...wanted].map(([id, method]) => ({ id, method, params: id === "program" ? {} : { cwds: [cwd] } })),
  ];
  // It ends with its input, answered or not.
  const stdin = new PassThrough();
  for (const request of requests) stdin.write(`${JSON.stringify(request)}\n`);
  const results = new Map<unknown, unknown>();
  let program: string | undefined;
  function observe({ id, result }: Record<string, unknown>): undefined {
    if (typeof id !== "string" || !wanted.has(id)) return;
    results.set(id, result);
    program ??= programIn(result);
    if (results.size === wanted.size) stdin.end();
  }
  const argv = ["codex", "app-server", ...flags];
  const exit = await launch({ argv, cwd, stdin, timeout: TIMEOUT_SECONDS, observe });
  const started = exit.started && exit.stop !== "signal";
  return {
    ...exit,
    started,
    hooks: ourHooksIn(results.get("hooks")),
    skills: results.get("skills"),
    program,
  };
}

function programIn(diagnostics: unknown): string | undefined {
  const pid = diagnosticsSchema.safeParse(diagnostics).data?.process.id;
  return pid === undefined ? undefined : existing([`/proc/${pid}/exe`])[0];
}

/** Trusts the hooks that our flags define, and no other. */
export function trustFlags(turn: DrivenTurn, hooks: Hook[]): string[] {
  requireAll(turn, hooks);
  const state = hooks.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]);
  return asFlags({ "hooks.state": Object.fromEntries(state) });
}

/** Throws unless a result of `hooks/list` shows that each of our hooks will run. */
export function requireHooksActive(turn: DrivenTurn, result: unknown): void {
  const active = ourHooksIn(result).filter(({ enabled, trustStatus }) => enabled && trustStatus === "trusted");
  requireAll(turn, active);
}

function ourHooksIn(result: unknown): Hook[] {
  const hooks = listSchema.safeParse(result).data?.data[0]?.hooks ?? [];
  return hooks.filter(({ source }) => source === "sessionFlags");
}

function requireAll(turn: DrivenTurn, hooks: Hook[]): void {
  if (hooks.length === hookEventsOf(turn).length) return;
  throw new Failure(`codex did not take the hooks that guard its tools; see ${logPath(turn.agent.name)}, or update it`);
}

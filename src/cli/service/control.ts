import { spawnSync } from "node:child_process";
import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { MINUTE } from "../../system/time.ts";

/** How long watch may take to end its children and record their attempts. */
export const STOP_SECONDS = 60;

function run(program: string, args: string[]) {
  const file = findExecutable(program, "/");
  return file ? spawnSync(file, args, { encoding: "utf8", timeout: 2 * MINUTE }) : undefined;
}

/** Runs a service manager's command, which must succeed. */
export function runOrFail(program: string, ...args: string[]): void {
  const result = run(program, args);
  if (!result) throw new Failure(`${program} was not found; keep bf watch running another way, such as in tmux`);
  if (result.status === 0) return;
  const cause = result.stderr?.trim().split("\n")[0] || "no reason given";
  throw new Failure(
    `${program} ${args.join(" ")} failed (${cause}); log in directly as this user, without su or sudo, and try again`,
  );
}

/** What a service manager answers, or undefined when it cannot. */
export function outputOf(program: string, ...args: string[]): string | undefined {
  const result = run(program, args);
  return result?.status === 0 ? result.stdout.trim() : undefined;
}

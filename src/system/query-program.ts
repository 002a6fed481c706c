import { spawnSync } from "node:child_process";
import { isShortage } from "./failure.ts";
import { SECOND } from "./time.ts";

export interface Query {
  cwd?: string;
  input?: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs a program that answers at once and leaves nothing behind. Throws only for a shortage, which may pass. */
export function queryProgram(file: string, args: string[], query: Query = {}) {
  const options = { cwd: "/", ...query, encoding: "utf8", timeout: 10 * SECOND, killSignal: "SIGKILL" } as const;
  const { status, stdout, stderr, error } = spawnSync(file, args, options);
  if (isShortage(error)) throw error;
  return { isOk: status === 0, stdout: stdout ?? "", stderr: stderr || (error?.message ?? "") };
}

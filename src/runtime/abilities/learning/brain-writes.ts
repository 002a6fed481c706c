import { whileLocked } from "../../../preferences/changes.ts";
import { addFeedback, type Feedback } from "../../../preferences/feedback.ts";
import { requireVault, type Vault } from "../../../preferences/vault.ts";
import { currentJob } from "../../../system/current-job.ts";
import { Failure } from "../../../system/failure.ts";

// The gate that every write to Brain/ by command or by MCP goes through. The queue is loaded only inside a run.

/** Enough for upkeep, such as a dream, which a routine may do. */
export async function requireOwner(): Promise<void> {
  const job = currentJob();
  if (job) (await import("./authority.ts")).requireOwnersJob(job);
}

export async function asOwner<T>(vault: Vault, write: () => T): Promise<T> {
  refusePrograms();
  await requireOwner();
  return whileLocked(requireVault(vault), write);
}

export async function giveFeedback(vault: Vault, given: Feedback) {
  refusePrograms();
  const job = currentJob();
  const feedback = job ? (await import("./authority.ts")).vouchFor(job, given) : given;
  return whileLocked(requireVault(vault), () => addFeedback(vault, feedback, Date.now()));
}

/** A sensor, a routine or a channel script handles anyone's text, and never answers an owner. */
function refusePrograms(): void {
  const program = process.env.BF_PROGRAM;
  if (!program || currentJob()) return;
  throw new Failure(`Brain/ was not changed, since ${program} is a program; only the owner's own words can teach it`);
}

/** Who a log entry names when the caller gives no name. */
export function defaultAgent(fallback: string): string {
  return process.env.BF_PROGRAM || fallback;
}

import { spaceOf } from "../../../config/people.ts";
import { dropBody, loadBody, saveBody } from "../../../queue/bodies.ts";
import { type Change, lastChangedIn, type MadeChange, setLastChanged, unsavedChanges } from "../../../queue/changes.ts";
import type { Conversation } from "../../../queue/chats.ts";
import { findJob } from "../../../queue/jobs.ts";
import { addPendingWrite } from "../../../queue/pending-writes.ts";
import type { Tx } from "../../../queue/store.ts";
import { Failure } from "../../../system/failure.ts";
import { destinationOf } from "../../jobs/snapshot.ts";
import { rememberNotice } from "../../outbox/addresses.ts";
import { ABILITIES } from "../all.ts";
import type { ChangeContext, ChangingRun } from "./kind.ts";

const stagedKinds = () => ABILITIES.flatMap(({ changes = [] }) => changes);
const allKinds = () => [...stagedKinds(), ...ABILITIES.flatMap(({ replyChanges = [] }) => replyChanges)];

function named<Kind extends { name: string }>(kinds: Kind[], name: string): Kind {
  const kind = kinds.find((one) => one.name === name);
  if (!kind) throw new Failure("another version of bf asked for it");
  return kind;
}

export async function screenChanges(changes: Change[], guard: (text: string) => Promise<string>): Promise<Change[]> {
  const screened: Change[] = [];
  for (const change of changes) {
    const data = (await named(stagedKinds(), change.kind).screen?.(change.data, guard)) ?? change.data;
    screened.push({ ...change, data, ...(change.receipt && { receipt: await guard(change.receipt) }) });
  }
  return screened;
}

/** Makes an answer's changes in the commit that saves it, and gives the lines that end it. */
export function commitChanges(tx: Tx, run: ChangingRun, changes: Change[], byReply: MadeChange[]): string[] {
  const { agent, job } = run;
  const made: MadeChange[] = [];
  const lines = changes.map(({ kind, receipt: staged, data }) =>
    orWhyNot("Not done", staged, () => {
      const { receipt = staged, undo, write } = named(stagedKinds(), kind).commit(tx, run, data);
      if (write) addPendingWrite(tx, write);
      made.push({ kind, receipt, undo });
      return receipt;
    }),
  );
  made.push(...byReply);
  lines.push(...byReply.map(({ receipt }) => receipt));
  dropBody(tx, job, "staged");
  unsavedChanges.drop(tx, job.orderKey);
  if (made.length > 0) saveBody(tx, job, "changes", made);
  const where = destinationOf(agent, job.request);
  // A post that changes nothing leaves `/undo` to the answer before it.
  if (where && (made.length > 0 || job.request.message))
    setLastChanged(tx, where, made.length > 0 ? job.id : undefined);
  return lines.filter((line) => line !== undefined);
}

/** Obeys `/undo`, sent from `space`, and gives the reply. That joins the history, so that the agent knows. */
export function undoLastAnswer(tx: Tx, runtime: ChangeContext, where: Conversation, space?: string): string {
  const job = findJob(tx, lastChangedIn(tx, where) ?? null);
  const made = (job && loadBody(tx, job, "changes")) ?? [];
  if (made.length === 0) return "There is nothing to undo. I can only take back what my last answer changed.";
  // A channel's script may put two people in one conversation, and not call it a group.
  if (space !== undefined && job?.request.message && spaceOf(runtime.config(), job.request) !== space) {
    return "The last answer here was for someone else, and only they can undo it.";
  }
  setLastChanged(tx, where, undefined);
  const lines = made.toReversed().map((change) => undoChange(tx, runtime, change));
  const text = lines.reverse().join("\n");
  rememberNotice(tx, where, text);
  return text;
}

function undoChange(tx: Tx, runtime: ChangeContext, { kind, receipt, undo }: MadeChange): string | undefined {
  return orWhyNot("Not undone", receipt, () => {
    if (undo === undefined) throw new Failure("it cannot be taken back");
    const { write, outcome = receipt } = named(allKinds(), kind).undo?.(tx, runtime, undo) ?? {};
    if (write) addPendingWrite(tx, write);
    return `Undone: ${outcome}`;
  });
}

function orWhyNot(lead: string, receipt: string | undefined, work: () => string | undefined): string | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return `${lead}, since ${error.fault?.cause ?? error.message}${receipt ? `: ${receipt}` : "."}`;
  }
}

import { join } from "node:path";
import { readConfigText } from "../../config/load.ts";
import { saveConfigText } from "../../config/save.ts";
import { saveSecret } from "../../config/secrets.ts";
import { imported } from "../../queue/imported.ts";
import { addPendingWrite } from "../../queue/pending-writes.ts";
import { saveProgress } from "../../queue/progress.ts";
import { findSchedule, saveSchedule } from "../../queue/schedules.ts";
import type { Store, Tx } from "../../queue/store.ts";
import { positionAfter } from "../../runtime/abilities/schedules/change.ts";
import { applyEdits } from "../../runtime/jobs/file-edits.ts";
import { savedKeyOf } from "../../runtime/jobs/schedules.ts";
import { Failure } from "../../system/failure.ts";
import { writeAtomic } from "../../system/files.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import type { Plan } from "../plan.ts";
import { addAssistants, sharePost } from "./assistants.ts";
import { addChannel } from "./channels.ts";
import { warnOfBudget } from "./cost.ts";
import type { Draft } from "./draft.ts";
import { addMemory } from "./memory.ts";
import { addPersona } from "./persona.ts";
import { addJob } from "./schedules.ts";
import { addScripts, addSkills } from "./skills.ts";

export function fillDraft(draft: Draft, plan: Plan, main: string): void {
  for (const warning of plan.warnings) draft.warnings.add(warning);
  const targets = addAssistants(draft, plan.agents, main);
  const assistantOf = (id?: string) => {
    const target = targets.find(({ agent }) => agent.id === id);
    // `main` also names the main agent when that has another id.
    return target?.assistant ?? (id === undefined || id === "main" ? main : undefined);
  };
  for (const target of targets) {
    addPersona(draft, target);
    addMemory(draft, target);
    addSkills(draft, target);
  }
  addScripts(draft, plan.scripts);
  for (const channel of plan.channels) addChannel(draft, channel, assistantOf(channel.agent) ?? main);
  sharePost(draft, targets, main);
  for (const job of plan.jobs) addJob(draft, job, assistantOf(job.agent), plan.channels);
  warnOfBudget(draft);
}

/**
 * Nothing names what is not yet there: bf.yaml follows its files and secrets, and schedules follow their channels.
 * After a kill before the commit, the next import finds each earlier step done, and goes on.
 */
export async function writeDraft(draft: Draft, store: Store): Promise<void> {
  const { brain } = draft;
  for (const { path, content, isExecutable } of draft.files.values()) {
    writeAtomic(join(brain.root, path), content, { mode: isExecutable ? 0o700 : 0o600 });
  }
  for (const [name, value] of draft.secrets) saveSecret(brain, name, value);
  if (readConfigText(brain.root) !== draft.originalText)
    throw new Failure("bf.yaml was changed meanwhile; import again");
  if (draft.text !== draft.originalText) saveConfigText(brain, draft.text);
  store.commit((tx) => commit(tx, draft));
  await store.durable();
  const failure = await applyEdits(brain.root, store);
  signalQueueChange(brain.stateDir);
  if (failure) throw new Failure(failure);
}

function commit(tx: Tx, { schedules, facts, keys }: Draft): void {
  for (const change of schedules) {
    if (findSchedule(tx, change.id)) throw new Failure(`a schedule ${change.id} was set meanwhile; import again`);
    saveSchedule(tx, change.after);
    saveProgress(tx, "schedule", savedKeyOf(change.id), positionAfter(tx, change));
  }
  if (facts) addPendingWrite(tx, { edit: facts });
  for (const key of keys) imported.save(tx, key, true);
}

import type { Queue } from "../queue/open.ts";
import { owedWrites, oweWrite, strikeOff } from "../queue/owed-writes.ts";
import { publishRunRecord } from "../records/run-records.ts";
import type { BrainRecord } from "../records/store.ts";
import { describe } from "../system/failure.ts";
import type { Runtime } from "./runtime.ts";

interface OwedRecord {
  source: string;
  record: BrainRecord;
  keep?: number;
}

export function oweRecord(queue: Queue, owed: OwedRecord): void {
  oweWrite(queue, owed);
}

/** Writes the files that settled jobs still owe. Writing one twice is harmless, and one that fails stays owed. */
export function payOwedWrites({ queue, brain, problems }: Runtime): void {
  let failure: string | undefined;
  for (const { seq, write } of owedWrites<OwedRecord>(queue)) {
    try {
      publishRunRecord(brain.root, write.source, write.record, write.keep);
      strikeOff(queue, seq);
    } catch (error) {
      failure ??= `a run's record waits in the queue, since it cannot be written: ${describe(error)}`;
    }
  }
  if (failure) problems.raise("pass", "records", failure);
  else problems.clear("pass", "records");
}

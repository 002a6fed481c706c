import fs from "node:fs";
import { basename } from "node:path";
import type { GateEvent } from "../../queue/bodies.ts";
import { addMarks, hasMark } from "../../queue/gate-marks.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { type BrainRecord, readRecordIfSound, recordFiles, revisionOf } from "../../records/store.ts";
import { sha256 } from "../../system/ids.ts";
import { politely } from "../../system/politely.ts";
import { KIB, shorten } from "../../system/text.ts";
import type { Runtime } from "../runtime.ts";

const MAX_EVENTS = 64;

/** A file that the gate has not met in this form. */
interface Unmet {
  /** Spares reading the file again. */
  fileMark: string;
  /** Says that this content was reported. */
  revisionMark: string;
  observed: number;
  event: GateEvent;
}

export function fitsEventLimits(events: GateEvent[]): boolean {
  return events.length <= MAX_EVENTS && Buffer.byteLength(JSON.stringify(events)) <= 64 * KIB;
}

/** An event for each revision not yet reported, oldest first, as many as fit. `commit` notes them as reported. */
export async function scanRecords(runtime: Runtime, gate: string, sources: string[], firstStart: number) {
  const { queue } = runtime;
  const since = Math.min(loadProgress(queue, "gate", gate)?.since ?? firstStart, firstStart);
  const events: GateEvent[] = [];
  const marks: string[] = [];
  const news: Unmet[] = [];
  for await (const unmet of unmetFiles(runtime, gate, sources)) {
    const isNews = unmet.observed >= since && !hasMark(queue, gate, unmet.revisionMark);
    if (isNews) news.push(unmet);
    else marks.push(unmet.fileMark);
  }
  for (const unmet of news.sort((a, b) => a.observed - b.observed)) {
    if (!fitsEventLimits([...events, unmet.event])) break;
    events.push(unmet.event);
    marks.push(unmet.fileMark, unmet.revisionMark);
  }
  function commit() {
    saveProgress(queue, "gate", gate, { since });
    addMarks(queue, gate, marks);
  }
  return { events, commit };
}

async function* unmetFiles({ brain, queue }: Runtime, gate: string, sources: string[]): AsyncGenerator<Unmet> {
  const markOf = (...parts: unknown[]) => sha256(JSON.stringify(parts)).slice(0, 24);
  for (const source of new Set(sources)) {
    for await (const file of politely(recordFiles(brain.root, source))) {
      const stat = fs.lstatSync(file, { throwIfNoEntry: false });
      const fileMark = markOf(source, basename(file), stat?.ino, stat?.mtimeMs, stat?.size);
      const record = hasMark(queue, gate, fileMark) ? undefined : readRecordIfSound(file);
      if (!stat || !record) continue;
      const ref = shorten(`${source}:${record.id}`, 4 * KIB);
      yield {
        fileMark,
        revisionMark: markOf(source, revisionOf(record)),
        observed: observedTime(record) ?? stat.mtimeMs,
        event: { key: ref, text: shorten(record.title, 200), ref },
      };
    }
  }
}

function observedTime({ attributes }: BrainRecord): number | undefined {
  return Date.parse(String(attributes?.observed)) || undefined;
}

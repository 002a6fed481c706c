import { MAX_HISTORY_BYTES } from "../prompts/compose.ts";
import { loadSummary, saveSummary } from "../queue/chats.ts";
import { HISTORY_LENGTH, type HistoryEntry, historyBefore, historyBetween } from "../queue/history.ts";
import type { Job } from "../queue/jobs.ts";
import { KIB, shorten } from "../system/text.ts";
import type { Runtime } from "./runtime.ts";
import { type Running, takeTurn } from "./turn.ts";

const SUMMARISE =
  "Summarise this earlier part of a conversation for your own later use. Keep names, facts, decisions and open questions.";
const MAX_SUMMARY = 4000;
const MOST_SUMMARISED_BYTES = 80 * KIB;

function placeOf({ request }: Job) {
  const { channel, message, position = Number.MAX_SAFE_INTEGER } = request;
  return channel !== undefined && message
    ? { where: { channel, conversation: message.conversation }, position }
    : undefined;
}

export function historyOf({ queue }: Runtime, job: Job): HistoryEntry[] | undefined {
  const place = placeOf(job);
  return place && historyBefore(queue, place.where, place.position);
}

/** What the agent is shown of its conversation, after the memory hooks. */
export async function recall(running: Running): Promise<{ history?: HistoryEntry[]; summary?: string }> {
  const { runtime, job, hooks } = running;
  if (!placeOf(job)) return {};
  const { history = historyOf(runtime, job), summary } = hooks.has("memory.summarize") ? await summarised(running) : {};
  return { history: (await hooks.leniently("memory.keep", history)) ?? history, summary };
}

/** Once history overflows, half of it goes into the summary. That way a summary is not paid for on every message. */
async function summarised(running: Running): Promise<{ history?: HistoryEntry[]; summary?: string }> {
  const { runtime, job, hooks } = running;
  const { queue } = runtime;
  const place = placeOf(job);
  if (!place) return {};
  const known = loadSummary(queue, place.where);
  const rows = historyBetween(queue, place.where, known?.position ?? 0, place.position);
  const entries = rows.map(({ entry }) => entry);
  if (entries.length === newestWithin(entries, HISTORY_LENGTH, MAX_HISTORY_BYTES).length)
    return { history: entries, summary: known?.text };

  const kept = newestWithin(entries, HISTORY_LENGTH / 2, MAX_HISTORY_BYTES / 2);
  const position = rows[rows.length - kept.length - 1]?.position ?? 0;
  const older = rows.filter((row) => row.position <= position).map(({ entry }) => entry);
  const material = { summary: known?.text, messages: newestWithin(older, older.length, MOST_SUMMARISED_BYTES) };
  const instruction = (await hooks.leniently("memory.summarize", SUMMARISE)) ?? SUMMARISE;
  const { answer } = await takeTurn(running, { prompt: `${instruction}\n\n${JSON.stringify(material)}\n` });
  if (!answer?.text) return { summary: known?.text };
  const text = shorten(answer.text, MAX_SUMMARY);
  saveSummary(queue, place.where, { position, text });
  return { history: entries.slice(older.length), summary: text };
}

function newestWithin(entries: HistoryEntry[], count: number, bytes: number): HistoryEntry[] {
  let room = bytes;
  const tooOld = entries.findLastIndex((entry, index) => {
    room -= Buffer.byteLength(JSON.stringify(entry)) + 1;
    return room < 1 || entries.length - index > count;
  });
  return entries.slice(tooOld + 1);
}

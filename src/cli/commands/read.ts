import { findBrainRoot } from "../../config/brain.ts";
import { readableRecords, readRecordIfSound, recordFile } from "../../records/store.ts";
import { Failure } from "../../system/failure.ts";
import { parseMoment } from "../../system/time.ts";
import { type GlobalOptions, localTime, paragraphs, print, table } from "../output.ts";

const PAGE = 50;

export function read(ref: string | undefined, options: GlobalOptions & { offset: number }) {
  const root = findBrainRoot(options.brain);
  const [, source, id] = /^(?:memories\/)?([a-z][a-z0-9-]*)[:#](.+)$/s.exec(ref ?? "") ?? [];
  if (source && id) return showRecord(root, source, id, options);
  const [, listed, period] = /^memories\/([a-z][a-z0-9-]*)(?:\/(\w+))?\/?$/.exec(ref ?? "") ?? [];
  if (!listed) throw new Failure("name a record as SOURCE:ID, or a source as memories/SOURCE");
  const since = period ? parseMoment(period, Date.now()) : Number.NEGATIVE_INFINITY;
  if (since === undefined) throw new Failure(`${period} is not a period; use today, 24h or 7d`);
  const all = [...readableRecords(root, listed)]
    .map(({ record }) => ({ ref: `${listed}:${record.id}`, title: record.title, time: record.time ?? "" }))
    .filter(({ time }) => !period || Date.parse(time) >= since)
    .sort((a, b) => b.time.localeCompare(a.time));
  const end = options.offset + PAGE;
  const items = all.slice(options.offset, end);
  const page = { ref, items, total: all.length, next_offset: end < all.length ? end : null };
  print(options, page, () => table(items.map((item) => [localTime(item.time), item.ref, item.title])));
}

function showRecord(root: string, source: string, id: string, options: GlobalOptions): void {
  const record = readRecordIfSound(recordFile(root, source, id));
  if (!record) throw new Failure(`there is no record ${source}:${id}; bf read memories/${source} lists them`);
  print(options, { ref: `${source}:${id}`, record }, () => paragraphs(record.title, record.text));
}

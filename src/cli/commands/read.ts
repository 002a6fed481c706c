import fs from "node:fs";
import { join } from "node:path";
import { findBrainRoot } from "../../config/brain.ts";
import { MEMORIES, readableRecords, readRecordIfSound, recordFile } from "../../records/store.ts";
import { parsePeriod } from "../../search/period.ts";
import { Failure } from "../../system/failure.ts";
import { listFolder } from "../../system/files.ts";
import { type GlobalOptions, localTime, paragraphs, print, table } from "../output.ts";

const PAGE = 50;

type Options = GlobalOptions & { offset: number };

export function read(ref = "memories", options: Options) {
  const root = findBrainRoot(options.brain);
  const memories = join(root, MEMORIES);
  const sources = listFolder(memories).filter((name) => fs.lstatSync(join(memories, name)).isDirectory());
  if (ref === MEMORIES)
    return showPage(
      ref,
      sources.map((name) => ({ ref: `${MEMORIES}/${name}`, title: name, time: "" })),
      options,
    );
  const [, source = "", id, period] = /^(?:memories\/)?([a-z][a-z0-9-]*)(?:[:#](.+)|\/(.*))?$/s.exec(ref) ?? [];
  const isKnown = sources.includes(source) || (source && !fs.existsSync(join(memories, source)));
  if (!isKnown) throw new Failure(`there is no source ${source || ref}; bf read memories lists them`);
  if (id) showRecord(root, source, id, options);
  else showPage(ref, listRecords(root, source, period), options);
}

function listRecords(root: string, source: string, period?: string) {
  const window = period ? parsePeriod(period, Date.now()) : undefined;
  if (period && !window) throw new Failure(`${period} is not a period; use today, 24h, 2026-09-27, 2026-09 or A..B`);
  return [...readableRecords(root, source)]
    .map(({ record }) => ({ ref: `${source}:${record.id}`, title: record.title, time: record.time ?? "" }))
    .filter(({ time }) => !window || (Date.parse(time) >= window.start && Date.parse(time) < window.end))
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

function showPage(ref: string, all: { ref: string; title: string; time: string }[], options: Options): void {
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

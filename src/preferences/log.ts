import fs from "node:fs";
import { join } from "node:path";
import { UsageFailure } from "../system/failure.ts";
import { listFolder, readBounded, unlessMissing } from "../system/files.ts";
import { decodeDocument, MIB } from "../system/text.ts";
import { type VaultFinding, warning } from "./findings.ts";
import { dayOf } from "./notes/fields.ts";
import {
  formatLogBlock,
  formatLogLine,
  headingOf,
  type LogEvent,
  parseLogLine,
  parseMarkdownLog,
} from "./notes/log-text.ts";
import { compare } from "./notes/names.ts";
import { isConflictCopy, readText, type Vault } from "./vault.ts";
import type { Change } from "./writes/change.ts";

// A day's events, for each device, stand in a Markdown file and a JSONL file. The JSONL counts where there is one.

interface Filter {
  kinds?: string[];
  since?: number;
  onFault?(finding: VaultFinding): void;
}

const LOG_NAME = /^(\d{4}-\d\d-\d\d(?:\.(?!sync-conflict)[a-z0-9-]{1,32})?)\.(?:md|jsonl)$/;
const NEWLINE = 0x0a;
const MAX_LOG = 256 * MIB;

/** Every device's events, oldest first. */
export function readLog(vault: Vault, filter: Filter = {}): LogEvent[] {
  const { kinds, since = Number.NEGATIVE_INFINITY } = filter;
  const names = new Set(listFolder(join(vault.folder, "log")));
  const firstDay = filter.since === undefined ? "" : dayOf(since);
  const stems = new Set([...names].flatMap((name) => LOG_NAME.exec(name)?.[1] ?? []));
  return [...stems]
    .filter((stem) => stem >= firstDay)
    .sort(compare)
    .flatMap((stem) => readFile(vault, `log/${stem}.${names.has(`${stem}.jsonl`) ? "jsonl" : "md"}`, filter))
    .filter(({ time, kind }) => time >= since && (kinds?.includes(kind) ?? true))
    .sort((a, b) => a.time - b.time);
}

/** The lines that are no events, in these files of the log. */
export function logFaults(vault: Vault, names: string[]): VaultFinding[] {
  const faults: VaultFinding[] = [];
  const jsonlNames = names.filter((name) => LOG_NAME.test(name) && name.endsWith(".jsonl"));
  for (const name of jsonlNames) readFile(vault, `log/${name}`, { onFault: (fault) => faults.push(fault) });
  return faults;
}

export function logCopies({ folder }: Vault): VaultFinding[] {
  const message = "is a sync client's copy, and is not counted; add its missing events to the original, then delete it";
  const copies = listFolder(join(folder, "log")).filter(isConflictCopy).sort(compare);
  return copies.map((name) => warning("log-conflict-copy", `log/${name}`, message));
}

function readFile(vault: Vault, path: string, { kinds, onFault }: Filter): LogEvent[] {
  const reportFault = (message: string) => onFault?.(warning("log-malformed", path, message));
  const text = readText(vault, path, MAX_LOG);
  if (path.endsWith(".md")) return parseMarkdownLog(text, path.slice("log/".length, "log/YYYY-MM-DD".length));
  // Most files and lines hold only other kinds, and need not be parsed.
  const mayBeWanted = (part: string) => kinds?.some((kind) => part.includes(kind)) ?? true;
  if (!mayBeWanted(text)) return [];
  return text.split("\n").flatMap((line, index) => {
    if (line.trim() === "" || !mayBeWanted(line)) return [];
    const event = parseLogLine(line);
    if (!event) reportFault(`line ${index + 1} cannot be read, and is not counted; fix or delete it`);
    return event ?? [];
  });
}

/** As much of a log's files as adding to them needs. Each gives undefined for a file that is not there. */
interface LogFiles {
  whole(path: string): Buffer | undefined;
  lastByte(path: string): number | undefined;
}

/** The changes that add events to this device's log. */
export function logChanges({ folder }: Vault, events: LogEvent[]): Change[] {
  const whole = (path: string) => unlessMissing(() => readBounded(join(folder, path), MAX_LOG));
  return logAppends({ whole, lastByte: (path) => lastByteOf(join(folder, path)) }, events);
}

export function logAppends(files: LogFiles, events: LogEvent[]): { append: string; text: string }[] {
  const isThere = (path: string) => files.lastByte(path) !== undefined;
  // An editor may have dropped a file's last newline.
  const adding = (path: string, text: string) => ({
    append: path,
    text: (files.lastByte(path) ?? NEWLINE) === NEWLINE ? text : `\n${text}`,
  });
  return [...new Set(events.map(({ time }) => dayOf(time)))].flatMap((day) => {
    const ofDay = events.filter(({ time }) => dayOf(time) === day);
    const markdown = logPathOf(day);
    const jsonl = markdown.replace(/md$/, "jsonl");
    // A JSONL file hides its Markdown, so a new one starts with the events that are there.
    const hidden = isThere(jsonl) ? undefined : files.whole(markdown);
    const earlier = hidden ? parseMarkdownLog(decodeDocument(hidden), day) : [];
    return [
      adding(jsonl, [...earlier, ...ofDay].map(formatLogLine).join("")),
      adding(markdown, (isThere(markdown) ? "" : headingOf(day)) + ofDay.map(formatLogBlock).join("")),
    ];
  });
}

export function logPathOf(day: string): string {
  const device = process.env.BF_DEVICE_ID ?? process.env.O2B_DEVICE_ID ?? "";
  if (!/^[a-z0-9-]{0,32}$/.test(device)) {
    throw new UsageFailure(
      "the device id must be at most 32 lowercase letters, digits or hyphens; correct BF_DEVICE_ID",
    );
  }
  return `log/${day}${device && `.${device}`}.md`;
}

function lastByteOf(file: string): number | undefined {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size;
  if (!size) return undefined;
  const last = Buffer.alloc(1);
  const descriptor = fs.openSync(file, "r");
  fs.readSync(descriptor, last, 0, 1, size - 1);
  fs.closeSync(descriptor);
  return last[0];
}

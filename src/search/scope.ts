import { MEMORIES } from "../records/store.ts";
import { Failure } from "../system/failure.ts";
import { suggest } from "../system/suggest.ts";
import type { Window } from "../system/time.ts";
import { findSource, type IndexedBrain, sourceNames } from "./indexed-brain.ts";
import { resemblesOutsideRef } from "./outside.ts";
import { locateFor } from "./paths.ts";
import { parsePeriod, resemblesPeriod } from "./period.ts";

export const PERIODS = "today, yesterday, tomorrow, 24h, 7d, +7d, 2026-09-27, 2026-09 or A..B";

/** A condition on `documents`. */
export interface Scope {
  where: string;
  values: (string | number)[];
  /** The folder or note that it lies within, if any. */
  path?: string;
  /** The span of time that it lies within, if any. */
  period?: Window;
}

/** Whether a document's source is in a JSON list. */
export const IS_LISTED = "coalesce(source, '') IN (SELECT value FROM json_each(?))";

export const EVERYWHERE: Scope = { where: "fault IS NULL", values: [] };

/** What has its time in a period, and the events of calendars that began earlier and are still under way. */
export function during({ sources: { calendars } }: IndexedBrain, period: Window): Scope {
  const { start, end } = period;
  if (calendars.length === 0) return { where: "time >= ? AND time < ?", values: [start, end], period };
  const underWay = `SELECT id FROM documents INDEXED BY documents_by_end WHERE ends > ? AND time < ? AND ${IS_LISTED}`;
  const where = `(time >= ? AND time < ? OR id IN (${underWay}))`;
  return { where, values: [start, end, start, start, JSON.stringify(calendars)], period };
}

export function both(a: Scope, b: Scope): Scope {
  return {
    where: `${a.where} AND ${b.where}`,
    values: [...a.values, ...b.values],
    path: a.path ?? b.path,
    period: a.period ?? b.period,
  };
}

export function ofSource(source: string): Scope {
  const where = "shelf = (SELECT id FROM shelves WHERE name = ?) AND time IS NOT NULL";
  return { where, values: [`${MEMORIES}/${source}#`], path: `${MEMORIES}/${source}` };
}

/** A period, a source, `memories/SOURCE/PERIOD`, a folder or a note. */
export function parseScope(brain: IndexedBrain, text: string | undefined): Scope {
  const path = tidyPath(text ?? "");
  if (path === "") return EVERYWHERE;
  const period = parsePeriod(text ?? "", brain.now);
  if (period) return during(brain, period);
  const ofOneSource = sourceScope(brain, path);
  if (ofOneSource) return ofOneSource;
  const resolved = locateFor(brain, path);
  if (resolved && !resolved.isFolder) return { where: "ref = ?", values: [resolved.path], path: resolved.path };
  const scope = (resolved && inFolder(resolved.path)) ?? sourceScope(brain, `${MEMORIES}/${path}`);
  if (scope) return scope;
  const choices = [...sourceNames(brain), ...topFolders(brain), "today", "yesterday", "tomorrow", "7d"];
  const remedy = resemblesPeriod(path) ? `a period is ${PERIODS}` : suggest(path.replace(/^memories\//, ""), choices);
  throw new Failure(`${path} is not a source, a folder or a period; ${remedy}`);
}

/** `memories/SOURCE`, perhaps with a period. Undefined for any other path. */
export function sourceScope(brain: IndexedBrain, path: string): Scope | undefined {
  const [top, name = "", ...rest] = path.split("/");
  const source = top === MEMORIES ? findSource(brain, name) : undefined;
  if (source === undefined) return undefined;
  if (rest.length === 0) return ofSource(source);
  const period = parsePeriod(rest.join("/"), brain.now);
  if (period) return both(ofSource(source), during(brain, period));
  if (locateFor(brain, path)) return undefined;
  throw new Failure(`${rest.join("/")} is not a period; use ${PERIODS}`);
}

function inFolder(path: string): Scope {
  const where = "fault IS NULL AND shelf IN (SELECT id FROM shelves WHERE instr(name, ?) = 1)";
  return { where, values: [path && `${path}/`], path };
}

export function topFolders({ index, outside }: IndexedBrain): string[] {
  const names = index.column<string>("SELECT name FROM shelves WHERE name <> ''");
  const inBrain = names.filter((name) => !resemblesOutsideRef(name)).map((name) => name.split("/")[0] ?? "");
  return [...new Set(inBrain), ...outside.map(({ ref }) => ref)];
}

/** Without the `./` and the last `/` that a shell's completion adds. */
export function tidyPath(path: string): string {
  return path === "." ? "" : path.replace(/^(\.\/)+/, "").replace(/(?<=[^/])\/+$/, "");
}

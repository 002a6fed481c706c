import { createHash } from "node:crypto";
import { read } from "../../src/search/read.ts";
import { search } from "../../src/search/search.ts";

export const fileOf = (id) => `${createHash("sha256").update(id).digest("hex")}.json`;

export function store(brain, source, id, fields = {}) {
  const record = { id, title: "Untitled", time: "2026-03-10T12:00:00Z", ...fields };
  brain.write(`memories/${source}/${fileOf(id)}`, JSON.stringify(record));
}

export const refsIn = ({ items }) => items.map(({ ref }) => ref);

/** Reads and searches in this process, for tests with too many cases to start `bf` for each. */
export function openReader({ root }, clockAhead = 0) {
  const reader = () => ({ root, now: Date.now() + clockAhead });
  const results = (query, options) => search(reader(), { query, limit: 10, offset: 0, ...options });
  return {
    search: results,
    find: async (query, options) => refsIn(await results(query, options)),
    read: (ref, offset = 0) => read(reader(), ref, offset),
  };
}

/** Every page that `fetchPage(offset)` gives. */
export async function allPages(fetchPage) {
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).next_offset) pages.push(await fetchPage(offset));
  return pages;
}

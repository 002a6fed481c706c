import fs from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../config/brain.ts";
import { type Index, recall, remember, withIndex } from "./index-file.ts";
import { refreshIndex } from "./refresh.ts";
import { stampOf, surveyShelves } from "./shelves.ts";

const MOST_WARNINGS = 10;

/** Who reads, and when. */
export interface Reader {
  root: string;
  now: number;
  onProgress?(files: number): void;
}

interface Sources {
  /** The sensors and assistants of bf.yaml, which are sources even before they have a record. */
  declared: string[];
  low: string[];
}

/** A brain with an index that is current. */
export interface Library extends Reader {
  index: Index;
  sources: Sources;
  /** The files that could not be read. */
  warnings: string[];
}

export function withLibrary<T>(reader: Reader, use: (library: Library) => T): Promise<T> {
  return withIndex(reader.root, async (index) => {
    const sources = await sourcesOf(reader.root, index);
    const faults: string[] = [];
    const shelves = surveyShelves(reader.root, index, sources.low, (fault) => faults.push(fault));
    refreshIndex({ ...reader, index, lowSources: sources.low }, shelves);
    // One view of the index for the whole answer, whatever other processes write meanwhile.
    index.exec("BEGIN");
    faults.push(...index.column<string>("SELECT fault FROM documents WHERE fault IS NOT NULL"));
    const warnings = faults.slice(0, MOST_WARNINGS).map((fault) => `${fault}; it is left out`);
    if (faults.length > MOST_WARNINGS) warnings.push(`${faults.length - MOST_WARNINGS} more files are left out`);
    return use({ ...reader, index, sources, warnings });
  });
}

/** Reading bf.yaml takes longer than a search, so what it says is kept in the index. */
async function sourcesOf(root: string, index: Index): Promise<Sources> {
  const file = join(root, CONFIG_FILE);
  const stamp = stampOf(fs.existsSync(file) ? fs.realpathSync.native(file) : file);
  return recall<Sources>(index, CONFIG_FILE, stamp) ?? remember(index, CONFIG_FILE, stamp, await loadSources(root));
}

async function loadSources(root: string): Promise<Sources> {
  try {
    const { sensors, assistants } = (await import("../config/load.ts")).loadConfig(root);
    const low = [...sensors].filter(([, { priority }]) => priority === "low").map(([name]) => name);
    return { declared: [...sensors.keys(), ...assistants.keys()], low };
  } catch {
    // A broken bf.yaml must not keep anyone from their notes.
    return { declared: [], low: [] };
  }
}

export function sourceNames({ index, sources }: Library): string[] {
  const shelves = index.column<string>("SELECT name FROM shelves WHERE name GLOB 'memories/*#'");
  return [...new Set([...shelves.map((name) => name.slice("memories/".length, -1)), ...sources.declared])].sort();
}

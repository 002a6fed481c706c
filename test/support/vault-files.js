import * as fs from "node:fs";
import { join } from "node:path";
import { createBrain } from "./brain.js";
import { frozenAt } from "./faults.js";

export const NOW = Date.parse("2026-09-27T08:00:00Z");
export const DREAM_ID = "dream-2026-09-27-080000";
export const ARCHIVE = `Brain/.snapshots/${DREAM_ID}.tar.zst`;
export const MANIFEST = `Brain/.snapshots/${DREAM_ID}.manifest.json`;

/** Names that do not fit a plain tar header, or are easily misread in one. */
export const AWKWARD_NAMES = [
  "notes/привет 世界 🌱.md",
  `notes/${"é".repeat(120)}.md`,
  `${"deep-folder/".repeat(30)}note.md`,
  `notes/${"n".repeat(88)}`,
  "notes/line\nbreak.md",
  "notes/back\\slash =.md",
];

/** The files of `count` signals that wait in the inbox. */
export function waitingSignals(topic, count = 3, sign = "positive") {
  const ids = Array.from({ length: count }, (_, index) => `sig-2026-09-26-${topic}-${sign}-${index}`);
  const fields = `created_at: 2026-09-26T10:00:00Z\ntopic: ${topic}\nsignal: ${sign}\nagent: test\nprinciple: Mind ${topic}`;
  return Object.fromEntries(
    ids.map((id) => [`inbox/${id}.md`, `---\nkind: brain-signal\nid: ${id}\n${fields}\n---\n`]),
  );
}

/** A brain that holds only Brain/, with these files. Its `verb` runs `bf brain` on a clock that stands at NOW. */
export function vaultWith(files = waitingSignals("tabs")) {
  const brain = createBrain(null);
  brain.add = (more) => {
    for (const [path, content] of Object.entries(more)) brain.write(`Brain/${path}`, content);
  };
  brain.verb = (args, { preload = [], env } = {}) => {
    const frozen = frozenAt(NOW);
    const options = { preload: [...frozen.preload, ...preload], env: { ...frozen.env, ...env } };
    return brain.bf(["brain", ...args, "--vault", ".", "--json"], options);
  };
  brain.add({ "_brain.yaml": "schema_version: 1\n", ...files });
  return brain;
}

/** Each file under a folder, with its mode and bytes. */
export function filesUnder(folder, without = /^$/) {
  const paths = fs.readdirSync(folder, { recursive: true }).filter((path) => !without.test(path));
  const files = paths
    .map((path) => ({ path, stat: fs.lstatSync(join(folder, path)) }))
    .filter(({ stat }) => stat.isFile());
  const describe = ({ path, stat }) => `${stat.mode.toString(8)} ${fs.readFileSync(join(folder, path), "latin1")}`;
  return Object.fromEntries(files.map((file) => [file.path, describe(file)]));
}

export const everything = (brain) => filesUnder(brain.path("Brain"));

/** All but the snapshots and the log of NOW's day, to which a rollback adds. */
export const notesOf = (brain) => filesUnder(brain.path("Brain"), /^\.snapshots|^log\/2026-09-27/);

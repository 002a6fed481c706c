import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";

/** Everything that a unit file, a property list or a shell would read as more than text. */
export const AWKWARD = `it's 100%h "$HOME" \${X} <a&b> é;\\`;

/** Moves a brain, its state and a folder of its PATH to awkward places. */
export function makeAwkward(brain) {
  const folder = join(brain.scratch, AWKWARD);
  mkdirSync(folder);
  renameSync(brain.root, join(folder, AWKWARD));
  brain.root = join(folder, AWKWARD);
  brain.env.PATH = `${brain.bin}:${folder}`;
  brain.env.XDG_STATE_HOME = join(folder, "state");
}

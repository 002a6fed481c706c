import fs from "node:fs";
import { join } from "node:path";
import { createBrain } from "../support/brain.js";

const fixtures = join(import.meta.dirname, "fixtures");

/** Which fields show depends on the data, so the surface is always gathered from the same. */
export const FIRST_RELEASE = "0.1.0";

/** Each has two fixtures: `VERSION` and `VERSION-channels`. */
export const releases = fs.readdirSync(fixtures).filter((name) => !/^\.|-channels$/.test(name));

/** A scratch copy of what a release stored, with the clock where it stopped. */
export function openFixture(release, { withState = true } = {}) {
  const path = (name) => join(fixtures, release, name);
  const recorded = JSON.parse(fs.readFileSync(path("recorded.json"), "utf8"));
  const brain = createBrain(null);
  fs.cpSync(path("brain"), brain.root, { recursive: true });
  if (withState) fs.cpSync(path("state"), join(brain.env.HOME, ".local/state/brainframe"), { recursive: true });
  brain.setClock(recorded.time);
  const backup = join(brain.scratch, "backup.db");
  fs.copyFileSync(path("backup.db"), backup);
  return { brain, backup, ...recorded };
}

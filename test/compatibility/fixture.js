import fs from "node:fs";
import { join } from "node:path";
import { createBrain } from "../support/brain.js";
import { slow } from "../support/tags.js";

const fixtures = join(import.meta.dirname, "fixtures");

/** Which fields show depends on the data, so the surface is always gathered from the same. */
export const FIRST_RELEASE = "0.1.0";
export const FIRST_WITH_ABILITIES = "0.2.0";

/** The releases that have the fixture `VERSION` + `suffix`. */
export function releasesWith(suffix = "") {
  const pattern = new RegExp(`^(\\d+\\.\\d+\\.\\d+)${suffix}$`);
  return fs.readdirSync(fixtures).flatMap((name) => pattern.exec(name)?.[1] ?? []);
}

/** A test's options. A later release's fixture mostly repeats the first one's, so `npm test` leaves it out. */
export const costOf = (release) => (release === FIRST_RELEASE ? {} : slow);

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

/** Makes it a brain that has not moved, as an upgrade finds it. */
export function leaveInPlace({ root, env }) {
  const home = join(env.HOME, ".local/state/brainframe");
  const { ino, birthtimeMs } = fs.statSync(root);
  fs.writeFileSync(
    join(home, fs.readdirSync(home)[0], "brain.json"),
    JSON.stringify({ root, inode: `${ino}@${birthtimeMs}` }),
  );
}

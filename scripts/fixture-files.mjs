// Writes the folders of test/compatibility/fixtures.
import fs from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("..", import.meta.url));

/** The folder for this version's fixture, which must not exist yet. */
export function newFixture(suffix = "") {
  const { version } = JSON.parse(fs.readFileSync(join(repository, "package.json"), "utf8"));
  const fixture = join(repository, "test/compatibility/fixtures", `${version}${suffix}`);
  if (fs.existsSync(fixture)) throw new Error(`${version} has its fixture, and a released one never changes.`);
  return fixture;
}

export function copyStored(fixture, root, stateDir, filter) {
  fs.cpSync(root, join(fixture, "brain"), { recursive: true, filter });
  const state = join(fixture, "state", basename(stateDir));
  fs.cpSync(stateDir, state, { recursive: true, filter });
  // The brain's last place is made up. To `bf`, the test's copy is then this brain after a move.
  fs.writeFileSync(join(state, "brain.json"), JSON.stringify({ root: "/moved/brain", inode: "0@0" }));
}

/** Fields that are worded when they are shown, so that a later release may word them better. */
const WORDED = ["action", "advice", "allows", "always", "heading", "origin", "verdict", "when"];

export function writeRecorded(fixture, recorded) {
  const text = JSON.stringify(recorded, (key, value) => (WORDED.includes(key) ? undefined : value), 2);
  fs.writeFileSync(join(fixture, "recorded.json"), `${text}\n`);
}

function filesOf(fixture) {
  const paths = fs.readdirSync(fixture, { recursive: true }).map((name) => join(fixture, name));
  return paths.filter((path) => fs.statSync(path).isFile());
}

/** Puts a made-up folder in place of a real one. It has the same length, which keeps a database sound. */
export function hideFolder(fixture, folder) {
  for (const file of filesOf(fixture)) {
    const content = fs.readFileSync(file, "latin1");
    fs.writeFileSync(file, content.replaceAll(folder, "/moved".padEnd(folder.length, "_")), "latin1");
  }
}

export function refuseLocalPaths(fixture, scratch) {
  for (const file of filesOf(fixture)) {
    const content = fs.readFileSync(file);
    if ([scratch, repository].some((path) => content.includes(path))) throw new Error(`${file} holds a local path.`);
  }
}

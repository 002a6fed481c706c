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
  // The one edit: the brain's last place. To `bf`, the test's copy is then this brain after a move.
  fs.writeFileSync(join(state, "brain.json"), JSON.stringify({ root: "/moved/brain", inode: "0@0" }));
}

export function writeRecorded(fixture, recorded) {
  // Advice is not stored, and a later release may word it better.
  const text = JSON.stringify(recorded, (key, value) => (key === "advice" ? undefined : value), 2);
  fs.writeFileSync(join(fixture, "recorded.json"), `${text}\n`);
}

export function refuseLocalPaths(fixture, scratch) {
  const files = fs.readdirSync(fixture, { recursive: true }).map((name) => join(fixture, name));
  for (const file of files.filter((path) => fs.statSync(path).isFile())) {
    const content = fs.readFileSync(file);
    if ([scratch, repository].some((path) => content.includes(path))) throw new Error(`${file} holds a local path.`);
  }
}

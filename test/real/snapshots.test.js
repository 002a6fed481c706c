import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/brain.js";
import {
  ARCHIVE,
  AWKWARD_NAMES,
  DREAM_ID,
  everything,
  filesUnder,
  notesOf,
  vaultWith,
  waitingSignals,
} from "../support/vault-files.js";
import { requireComponent } from "./components.mjs";

function pipe(program, args, input) {
  return execFileSync(requireComponent(program), args, { input, maxBuffer: 2 ** 28 });
}

function awkwardVault() {
  const awkward = Object.fromEntries(AWKWARD_NAMES.map((name) => [name, name]));
  return vaultWith({ ...waitingSignals("tabs"), ...awkward, large: "frames ".repeat(400_000), empty: "" });
}

test("the system's zstd and tar open our snapshot", async () => {
  const brain = awkwardVault();
  const before = everything(brain);
  await brain.verb(["dream"]);
  const folder = scratchFolder();
  pipe("tar", ["-x", "-C", folder], pipe("zstd", ["-dc", brain.path(ARCHIVE)]));
  expect(filesUnder(join(folder, "Brain"))).toEqual(before);
});

test.each([
  ["gnu", "zstd", "-19"],
  ["pax", "zstd", "-19"],
  ["gnu", "gzip", "-6"],
])("we open a %s tar that went through %s %s", async (format, compressor, level) => {
  const brain = awkwardVault();
  fs.linkSync(brain.path("Brain/large"), brain.path("Brain/hard-link"));
  fs.symlinkSync("large", brain.path("Brain/soft-link"));
  const before = notesOf(brain);
  const tar = pipe("tar", ["-c", `--format=${format}`, "-C", brain.root, "Brain"]);
  await brain.verb(["dream"]);
  brain.write(ARCHIVE, pipe(compressor, [level], tar));
  for (const path of ["notes", "deep-folder", "large", "hard-link"])
    fs.rmSync(brain.path("Brain", path), { recursive: true });

  expect(await brain.verb(["rollback", DREAM_ID, "--yes", "--force-rollback"])).toMatchObject({ code: 0 });
  expect(notesOf(brain)).toEqual(before);
});

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { Header } from "tar/header";
import { expect, test } from "vitest";
import { slow } from "../support/tags.js";
import {
  ARCHIVE,
  AWKWARD_NAMES,
  DREAM_ID,
  everything,
  MANIFEST,
  notesOf,
  vaultWith,
  waitingSignals,
} from "../support/vault-files.js";

const undo = (brain, id = DREAM_ID, ...flags) => brain.verb(["rollback", id, "--yes", ...flags]);
const said = ({ stdout, stderr }) => stdout + stderr;

test("a rollback restores every byte and mode, and can itself be undone", slow, async () => {
  const files = fc.dictionary(
    fc.constantFrom(...AWKWARD_NAMES, "10", "log/2026-01-01.txt"),
    fc.uint8Array({ maxLength: 1500, size: "max" }),
  );
  const property = fc.asyncProperty(files, files, async (first, later) => {
    const brain = vaultWith({ ...waitingSignals("tabs"), ...first, "private.md": "secret" });
    fs.chmodSync(brain.path("Brain/private.md"), 0o600);
    const before = notesOf(brain);
    await brain.verb(["dream"]);
    brain.add(later);
    for (const path of ["private.md", "_brain.yaml"]) fs.rmSync(brain.path("Brain", path));
    const drifted = notesOf(brain);

    const { json } = await undo(brain, DREAM_ID, "--force-rollback");
    expect(notesOf(brain)).toEqual(before);
    expect(brain.lines("Brain/log/2026-09-27.jsonl")).toMatchObject([
      { kind: "rollback", payload: { drift_overridden: "true" } },
    ]);
    expect((await undo(brain, json.undo_run_id)).code).toBe(0);
    expect(notesOf(brain)).toEqual(drifted);
  });
  const awkward = Object.fromEntries(AWKWARD_NAMES.map((name) => [name, name]));
  const examples = [[{ ...awkward, large: "frames ".repeat(400_000), empty: "" }, {}]];
  await fc.assert(property, { seed: 5, numRuns: 4, examples, endOnFailure: true });
});

test("drift is a change that the run did not make", async () => {
  const brain = vaultWith({ ...waitingSignals("tabs"), "edited.md": "old", "removed.md": "old" });
  const before = notesOf(brain);
  await brain.verb(["dream"]);
  const sha256 = createHash("sha256").update("old").digest("hex");
  expect(JSON.parse(brain.read(MANIFEST)).files["edited.md"]).toEqual({ sha256, size: 3 });
  brain.add({ "added.md": "new", "edited.md": "new" });
  fs.rmSync(brain.path("Brain/removed.md"));
  const drifted = everything(brain);

  expect((await undo(brain, DREAM_ID, "--dry-run")).json.drift).toEqual(["added.md", "edited.md", "removed.md"]);
  expect(said(await undo(brain))).toContain("--force-rollback");
  expect(everything(brain)).toEqual(drifted);

  brain.add({ "edited.md": "old", "removed.md": "old" });
  fs.rmSync(brain.path("Brain/added.md"));
  expect((await undo(brain)).json.drift).toEqual([]);
  expect(notesOf(brain)).toEqual(before);
});

test("only the newest snapshots stay, and a no-op loads no compressor", slow, async () => {
  const brain = vaultWith({ "_brain.yaml": "schema_version: 1\nsnapshots:\n  retention_count: 2\n" });
  brain.write("modules.cjs", 'process.on("exit", () => console.error(Object.keys(require.cache).join()));');
  const dream = () => brain.verb(["dream"], { preload: [brain.path("modules.cjs")] });
  for (const topic of ["one", "two", "three"]) {
    brain.add(waitingSignals(topic));
    expect((await dream()).stderr).toContain("zstd");
  }
  expect((await dream()).stderr).not.toContain("zstd");
  const listed = (await brain.verb(["rollback", "--list"])).json;
  expect(listed.map(({ run_id }) => run_id)).toEqual([`${DREAM_ID}-3`, `${DREAM_ID}-2`]);
  expect(fs.readdirSync(brain.path("Brain/.snapshots"))).toHaveLength(4);
});

/** A gzipped tar of empty entries, after an empty _brain.yaml. */
function archiveOf(...entries) {
  const headers = [{ path: "Brain/_brain.yaml" }, ...entries].map((entry) => {
    const block = Buffer.alloc(512);
    new Header({ type: "File", size: 0, mode: 0o644, ...entry }).encode(block);
    return block;
  });
  return gzipSync(Buffer.concat([...headers, Buffer.alloc(1024)]));
}

test("a damaged snapshot is refused before anything is replaced", slow, async () => {
  const brain = vaultWith();
  await brain.verb(["dream"]);
  const whole = fs.readFileSync(brain.path(ARCHIVE));
  async function expectRefusal(archive, reason) {
    brain.write(ARCHIVE, archive);
    const before = everything(brain);
    const result = await undo(brain, DREAM_ID, "--force-rollback");
    expect([result.code, said(result)]).toEqual([1, expect.stringContaining(reason)]);
    expect(everything(brain)).toEqual(before);
  }
  await expectRefusal(Buffer.from(whole).fill(7, 100, 110), "is damaged");
  await expectRefusal(archiveOf(), "does not match its manifest");
  brain.write(MANIFEST, "{");
  await expectRefusal(whole, "has a manifest that is");

  fs.rmSync(brain.path(MANIFEST));
  for (const length of [0, whole.length >> 1, whole.length - 1]) {
    await expectRefusal(whole.subarray(0, length), "cannot be unpacked");
  }
  for (const path of ["Brain/../out.md", "/Brain/out.md", "Brainy/out.md"]) {
    await expectRefusal(archiveOf({ path }), "a path outside");
  }
  for (const type of ["SymbolicLink", "Link"]) {
    await expectRefusal(archiveOf({ path: "Brain/inbox", type, linkpath: "../out" }), "a link outside");
  }
  await expectRefusal(archiveOf({ path: "Brain/a" }, { path: "Brain/a/b" }), "in place of a folder");

  fs.symlinkSync(brain.env.HOME, brain.path("Brain/linked"));
  await expectRefusal(archiveOf({ path: "Brain/linked/out.md" }), "leads outside");
  expect(fs.existsSync(`${brain.env.HOME}/out.md`)).toBe(false);

  brain.write(ARCHIVE, whole);
  expect((await undo(brain)).json.warnings).toEqual([expect.stringContaining("has no manifest")]);
});

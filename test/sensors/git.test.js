import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setup } from "../../src/sensors/git.ts";
import { createBrain } from "../support/brain.js";
import { expectRefusal } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";
import { createRepository } from "./repository.js";

function codeBrain(settings) {
  const brain = createBrain({ sensors: { code: { git: { path: "~/app" }, ...settings } } });
  return {
    brain,
    ...createRepository(brain),
    collect: (...flags) => brain.json(["collect", "code", ...flags]),
    titles: () =>
      brain
        .records("code")
        .map(({ title }) => title)
        .sort(),
  };
}

test("the commits of every branch become records, and a second run writes nothing", slow, async () => {
  const { brain, git, commit, collect, titles } = codeBrain();
  commit("Too old", 48);
  const id = commit("Mend the café's sign\n\nIt hung\nupside down.", 2);
  git(["checkout", "--quiet", "-b", "side"]);
  commit("", 1);
  git(["checkout", "--quiet", "main"]);

  expect(await collect()).toMatchObject({ added: 2 });
  expect(titles()).toEqual(["(no message)", "Mend the café's sign"]);
  expect((await brain.json(["read", `code:${id}`])).record).toMatchObject({
    text: "It hung\nupside down.",
    attributes: { author: "Test Author" },
  });
  const { mtimeMs } = fs.statSync(brain.path("memories/code"));
  expect(await collect()).toMatchObject({ added: 0, updated: 0, removed: 0 });
  expect(fs.statSync(brain.path("memories/code")).mtimeMs).toBe(mtimeMs);
});

test("a commit that arrives after its window is collected, and a dry run does not use it up", slow, async () => {
  const { brain, commit, collect, titles } = codeBrain();
  commit("Too old", 48);
  expect(await collect()).toMatchObject({ added: 0 });
  brain.advance(5 * 86_400);
  await collect();
  commit("Fetched late", 72);

  expect(await collect("--dry-run")).toMatchObject({ added: 1 });
  expect(await collect()).toMatchObject({ added: 1 });
  expect(titles()).toEqual(["Fetched late"]);
});

test("a window by hand is obeyed, and deleted records are collected again", slow, async () => {
  const { brain, commit, collect, titles } = codeBrain();
  for (const hours of [200, 100, 50, 1]) commit(`${hours} hours ago`, hours);
  await collect();
  await collect("--since", "5d", "--until", "3d");
  expect(titles()).toEqual(["1 hours ago", "100 hours ago"]);

  fs.rmSync(brain.path("memories"), { recursive: true });
  await collect();
  expect(titles()).toEqual(["1 hours ago", "100 hours ago", "50 hours ago"]);
});

test("an empty repository is no failure, and a lost one changes no record and is named", slow, async () => {
  const { brain, folder, commit, collect, titles } = codeBrain();
  expect(await collect()).toMatchObject({ added: 0 });
  commit("First");
  await collect();
  fs.rmSync(join(folder, ".git"), { recursive: true });

  expectRefusal(await brain.bf(["collect", "code"]), /sensor code: git cannot read ~\/app: not a git repository/);
  expect(titles()).toEqual(["First"]);
  expect((await brain.json(["status"])).attention).toEqual([expect.stringContaining("git cannot read ~/app")]);
});

test("records past max_bytes are refused whole", slow, async () => {
  const { brain, commit, titles } = codeBrain({ max_bytes: 300 });
  for (const message of ["One", "Two", "Three"]) commit(message);

  expectRefusal(await brain.bf(["collect", "code"]), /its records are over its max_bytes of 300/);
  expect(titles()).toEqual([]);
});

test("a sensor that hangs is ended at its timeout, with what it started", slow, async () => {
  const { brain } = codeBrain({ timeout: 4 });
  fs.rmSync(join(brain.bin, "git"));
  fs.writeFileSync(join(brain.bin, "git"), "#!/bin/sh\necho $$ > git.pid\nexec sleep 600\n", { mode: 0o755 });

  expectRefusal(await brain.bf(["collect", "code"]), /it timed out after 4 s; check its source/);
  await until(() => !isAlive(Number(brain.read("git.pid"))));
});

test("bf sensor add tries the source first, keeps comments, and replaces only when told to", slow, async () => {
  const original = "version: 8 # the format\nname: test\n";
  const brain = createBrain(original);
  const { folder, commit } = createRepository(brain);
  const add = (...flags) => brain.bf(["sensor", "add", "git", ...flags]);
  commit("First");

  expectRefusal(await add(), /the repository's folder is missing; give it with --path/, 2);
  expectRefusal(await add("--path", "."), /nothing was changed: git cannot read/);
  expectRefusal(await add("--path", folder, "--refresh", "often"), /nothing was changed: .*refresh/);
  expect(brain.read("bf.yaml")).toBe(original);

  expect((await add("--path", folder)).json).toEqual({
    sensor: "git",
    kind: "git",
    records: 1,
    warnings: [],
    secrets: [],
  });
  const block = (path) => `${original}\nsensors:\n  git:\n    git:\n      path: ${path}\n    refresh: 1h\n`;
  expect(brain.read("bf.yaml")).toBe(block("~/app"));
  expect(brain.records("git")).toMatchObject([{ title: "First" }]);

  fs.renameSync(folder, `${folder}2`);
  expectRefusal(await add("--path", `${folder}2`), /is there already; add another with --name/);
  await add("--path", `${folder}2`, "--replace");
  expect(brain.read("bf.yaml")).toBe(block("~/app2"));
});

test("new settings read back as far as lookback, and so collect what bf sensor add counts", slow, async () => {
  const { brain, commit, collect, titles } = codeBrain();
  commit("Last week", 7 * 24);
  commit("Today", 2);
  await collect();
  const replace = ["sensor", "add", "git", "--name", "code", "--replace", "--lookback", "30d"];
  expect(await brain.json(replace)).toMatchObject({ records: 2 });
  expect(titles()).toEqual(["Last week", "Today"]);
});

test("a repository that was empty at first still gives the commits of the first window", slow, async () => {
  const { commit, collect, titles } = codeBrain();
  await collect();
  commit("Fetched late", 5);
  await collect();
  expect(titles()).toEqual(["Fetched late"]);
});

test.each(["https://example.org/app.git", "git@example.org:team/app.git"])("%s is not taken for a folder", (path) => {
  expect(() => setup.settings({ path })).toThrow(/clone the repository/);
});

test("a folder is saved from ~ only if it lies in the home", () => {
  const saved = (path) => setup.settings({ path }).path;
  expect(saved(join(homedir(), "app"))).toBe("~/app");
  expect(saved(`/backup${homedir()}/app`)).toBe(`/backup${homedir()}/app`);
});

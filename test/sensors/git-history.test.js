import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain, repository } from "../support/brain.js";
import { expectRefusal } from "../support/one-assistant.js";

test("the Git history example keeps one record for each commit of its window", async () => {
  const brain = createBrain(null);
  cpSync(join(repository, "examples/git-history"), brain.root, { recursive: true });
  const git = (args, env) => execFileSync("git", args, { cwd: brain.root, env: { ...brain.env, ...env } });
  const collect = (...flags) => brain.json(["collect", "commits", ...flags]);
  function commit(time, message) {
    const author = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
    git([...author, "commit", "--allow-empty", "-m", message], { GIT_COMMITTER_DATE: time });
    return git(["rev-parse", "HEAD"]).toString().trim();
  }
  brain.setClock("2026-03-10T12:00:00Z");
  expectRefusal(await brain.bf(["collect", "commits"]), /see logs\/commits\.log/);
  git(["init", "--quiet"]);
  expect(await collect("--dry-run")).toMatchObject({ added: 0 });

  commit("2025-01-01T00:00:00Z", "Start");
  const id = commit("2026-03-09T10:00:00+02:00", 'Say "café"\n\nFirst line\nSecond line');
  expect(await collect()).toMatchObject({ added: 1 });
  expect(brain.records("commits")).toMatchObject([
    {
      id,
      title: 'Say "café"',
      text: "First line\nSecond line",
      time: "2026-03-09T08:00:00.000Z",
      attributes: { author: "Owner" },
    },
  ]);

  rmSync(brain.path(".gitignore"));
  expect(git(["status", "--porcelain", "--untracked-files=all"]).toString()).not.toContain("memories/commits");

  commit("2026-03-09T15:00:00Z", "Pulled a day late");
  expect(await collect()).toMatchObject({ added: 1, updated: 0, unchanged: 1 });
  expect(await collect("--since", "2025-01-01", "--until", "2026-03-09T08:00Z")).toMatchObject({
    added: 1,
    unchanged: 0,
  });
});

import fs from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { projectInstructions } from "../../src/harnesses/project-instructions.ts";
import { createBrain } from "../support/brain.js";

/** The instructions of a repository in which `link` leads to `target`. */
function instructionsWith(link, target) {
  const files = {
    "repo/.git/HEAD": "",
    "repo/docs/style.md": "Be tidy.",
    "key.txt": "swordfish",
    "repo/bf/x/secrets.env": "",
  };
  const brain = createBrain(null, files);
  fs.mkdirSync(dirname(brain.path("repo", link)), { recursive: true });
  fs.symlinkSync(brain.path(target), brain.path("repo", link));
  const stateDir = brain.path("repo/bf/x");
  return projectInstructions({ agent: { cwd: "repo" }, brain: { stateDir }, folder: brain.path("repo") });
}

test("a repository's instructions may be a link to another of its files", () => {
  expect(instructionsWith("AGENTS.md", "repo/docs/style.md")).toContain("Be tidy.");
});

test.each([
  ["AGENTS.md", "key.txt"],
  ["CLAUDE.md", "repo/bf/x/secrets.env"],
  [".claude/CLAUDE.md", "key.txt"],
  [".claude/rules/deep/one.md", "key.txt"],
])("%s is refused as a link to %s", (link, target) => {
  expect(() => instructionsWith(link, target)).toThrow(/is a link that leaves the repository; replace it/);
});

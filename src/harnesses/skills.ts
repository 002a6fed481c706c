import fs from "node:fs";
import { basename, join } from "node:path";
import { parseNote, rawValue } from "../preferences/notes/frontmatter.ts";
import { Failure, partsOf } from "../system/failure.ts";
import { oneLine } from "../system/text.ts";
import { isWithin } from "./path-rules.ts";

const SKILL_FILE = "SKILL.md";

export function isSkill(folder: string): boolean {
  return fs.existsSync(join(folder, SKILL_FILE));
}

/** The real folder of each skill. */
export function skillsIn(folders: string[]): string[] {
  const entries = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => join(folder, name)));
  return entries.filter(isSkill).map((entry) => fs.realpathSync(entry));
}

/** Whether an absolute path lies in one of the skills of these folders, wherever links lead. */
export function isInSkill(folders: string[], path: string): boolean {
  return skillsIn(folders).some((skill) => isWithin(skill, path));
}

/** The list for a prompt. `howToRead` is a sentence that names the harness's way to a skill's files. */
export function describeSkills(folders: string[], howToRead: string): string | undefined {
  const lines = skillsIn(folders).flatMap((skill) => describeSkill(skill) ?? []);
  if (lines.length === 0) return undefined;
  const usage =
    "When a task fits one of these skills, read its file first and follow it. Its paths start at its folder.";
  return ["# Skills", "", `${usage} ${howToRead}`, "", ...lines].join("\n");
}

/** Throws a Failure when its file cannot be read. */
export function describeSkill(folder: string): string | undefined {
  const file = join(folder, SKILL_FILE);
  try {
    const note = parseNote(fs.readFileSync(file, "utf8"));
    const field = (key: string) => oneLine(String(rawValue(note, key) ?? ""));
    if (field("disable-model-invocation") === "true") return undefined;
    return `- ${field("name") || basename(folder)} (${file}): ${field("description")}`;
  } catch (error) {
    const cause = `the skill ${file} cannot be read: ${partsOf(error).cause}`;
    throw new Failure({ cause, remedy: "fix that file, or move the skill elsewhere" });
  }
}

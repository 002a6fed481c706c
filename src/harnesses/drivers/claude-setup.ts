import fs from "node:fs";
import { basename, join } from "node:path";
import { parseNote, rawValue } from "../../preferences/notes/frontmatter.ts";
import { Failure, partsOf } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";

// What Claude Code would load only together with things that a run must not have, and is told in its prompt instead.

const SKILL_FILE = "SKILL.md";

/** A folder's AGENTS.md, unless it has a CLAUDE.md. Claude Code reads the former only with the folder's settings. */
export function agentsFileOf(folder: string): string | undefined {
  if (["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => fs.existsSync(join(folder, name)))) return undefined;
  const file = join(folder, "AGENTS.md");
  const text = readIfPresent(file);
  return text && `Follow these instructions from ${file}:\n\n${text}`;
}

/** The real folder of each skill. */
export function skillsIn(folders: string[]): string[] {
  const entries = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => join(folder, name)));
  return entries.filter((entry) => fs.existsSync(join(entry, SKILL_FILE))).map((entry) => fs.realpathSync(entry));
}

/** Its own tool for skills offers all of the user's too, and runs a skill's commands and hooks whatever `tools` says. */
export function describeSkills(folders: string[]): string | undefined {
  const lines = skillsIn(folders).flatMap((skill) => describeSkill(skill) ?? []);
  if (lines.length === 0) return undefined;
  const usage =
    "When a task fits one of these skills, Read its file first and follow it. Its paths start at its folder.";
  return ["# Skills", "", usage, "", ...lines].join("\n");
}

function describeSkill(folder: string): string | undefined {
  const file = join(folder, SKILL_FILE);
  try {
    const note = parseNote(fs.readFileSync(file, "utf8"));
    const field = (key: string) => oneLine(String(rawValue(note, key) ?? ""));
    if (field("disable-model-invocation") === "true") return undefined;
    return `- ${field("name") || basename(folder)} (${file}): ${field("description")}`;
  } catch (error) {
    const cause = `the skill ${file} cannot be read: ${partsOf(error).cause}`;
    throw new Failure({ cause, remedy: "mend it, or move it away" });
  }
}

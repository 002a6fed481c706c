import fs from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../system/files.ts";
import { describeSkills } from "../skills.ts";

// What Claude Code would load only together with things that a run must not have, and is told in its prompt instead.

/** A folder's AGENTS.md, unless it has a CLAUDE.md. Claude Code reads the former only with the folder's settings. */
export function agentsFileOf(folder: string): string | undefined {
  if (["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => fs.existsSync(join(folder, name)))) return undefined;
  const file = join(folder, "AGENTS.md");
  const text = readIfPresent(file);
  return text && `Follow these instructions from ${file}:\n\n${text}`;
}

/** Its own tool for skills offers all of the user's too, and runs a skill's commands and hooks whatever `tools` says. */
export function skillListOf(folders: string[]): string | undefined {
  return describeSkills(folders, "Read them with the Read tool.");
}

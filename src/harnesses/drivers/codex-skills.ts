import fs from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { Failure } from "../../system/failure.ts";
import { withoutOuterSpaces } from "../command-patterns.ts";
import type { DrivenTurn } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import { describeSkills, isInSkill } from "../skills.ts";
import { asFlags } from "./codex-settings.ts";

// `codex exec` takes no further folders of skills, and Codex reads a skill only with its shell. So we list them, and
// allow the one command that reads them.

const HOW_TO_READ = "You may always run `cat 'ABSOLUTE_PATH'` for one file in such a folder.";
const READ_COMMAND = /^cat (?:'([^']+)'|"([^"$`\\]+)"|([\w./-]+))$/;

const listSchema = z.object({ data: z.array(z.object({ skills: z.array(z.object({ name: z.string() })) })) });

/** Turns off each skill in a result of `skills/list`, which `$name` in a message would otherwise put in whole. */
export function skillFlags({ skillFolders }: DrivenTurn, result: unknown): string[] {
  if (skillFolders.length === 0) return [];
  const found = listSchema.safeParse(result).data?.data[0]?.skills;
  if (!found) throw new Failure("codex did not list its own skills, so they cannot be turned off; update it");
  return asFlags({ "skills.config": found.map(({ name }) => ({ name, enabled: false })) });
}

export function skillListOf({ skillFolders }: DrivenTurn): string | undefined {
  return describeSkills(skillFolders, HOW_TO_READ);
}

/** The file, when a call does nothing but read one that lies in a skill's folder, wherever links lead. */
export function skillReadBy({ skillFolders }: DrivenTurn, { name, args }: ToolUse): string | undefined {
  if (name !== "Bash" || typeof args.command !== "string") return undefined;
  const path = READ_COMMAND.exec(withoutOuterSpaces(args.command))?.slice(1).find(Boolean);
  if (!path || !isAbsolute(path) || !fs.existsSync(path)) return undefined;
  return isInSkill(skillFolders, path) ? path : undefined;
}

import { parseJson } from "../../system/json.ts";
import type { DrivenTurn } from "../driver.ts";
import { unfenced } from "../output.ts";
import { projectInstructions } from "../project-instructions.ts";
import { isStrictSchema } from "../strict-schema.ts";
import { skillListOf } from "./codex-skills.ts";

/** Codex itself reads no AGENTS.md in a folder that it does not trust, and trust would run that folder's hooks. */
export function instructionsOf(turn: DrivenTurn): string {
  return [turn.system, projectInstructions(turn), skillListOf(turn)].filter(Boolean).join("\n\n");
}

/** Codex always asks for strict output, so a schema that would be refused there is asked for in words. */
export function schemaRequest({ schema }: DrivenTurn): string | undefined {
  return isStrictSchema(schema) ? undefined : `Answer only with JSON that fits this schema: ${JSON.stringify(schema)}`;
}

export function replyIn(message: string): unknown {
  const json = parseJson(unfenced(message));
  return json.fault === undefined ? json.value : undefined;
}

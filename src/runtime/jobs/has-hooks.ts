import { CHAT_NAMES, programOf } from "../../config/agent.ts";
import { hookFiles } from "../../programs/folder.ts";
import type { Needs } from "./context.ts";

/** Whether an agent's runs go through a program's hooks: its own program's, or the chat's for `chat.assistant`. */
export function hasHooks({ brain, config }: Needs<"brain" | "config">, agent: string): boolean {
  if (programOf(agent)) return true;
  return agent === config().chat.assistant && CHAT_NAMES.some((program) => hookFiles(brain.root, program).length > 0);
}

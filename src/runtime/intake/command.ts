import type { AbilityName } from "../../config/schema.ts";
import type { Origin } from "./targets.ts";

/** A chat command. It runs in a commit, and gives its reply. */
export interface Command {
  name: string;
  /** How `/help` shows it, if not by its name. */
  usage?: string;
  help: string;
  /** Refused in a group, whose members would read the reply. */
  isPrivate?: boolean;
  /** It concerns only the sender's own chat, so any of `people` may send it. That holds for an ability's too. */
  isForEveryone?: boolean;
  /** Without this, `/help me pack` is a message for the agent. */
  takesWords?: boolean;
  /** When its words match, it takes the place of the other command of that name. */
  wordsLike?: RegExp;
  /** Where no live agent answers, it is a message like any other. */
  needsLive?: boolean;
  /** Where no agent has one of these abilities, it is a message like any other. */
  needsAbility?: readonly AbilityName[];
  /** Offered wherever a question may be asked, with or without `control`. */
  isForQuestions?: boolean;
  run(origin: Origin, words: string): string;
}

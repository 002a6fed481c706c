import { type Agent, programOf } from "../config/agent.ts";
import { describe, Failure, type Fault, isShortage, lineOf, systemFault } from "../system/failure.ts";
import { FileFailure } from "../system/file-failure.ts";
import { readBounded } from "../system/files.ts";
import { userPath } from "../system/paths.ts";
import { pathOnDisk } from "../system/spelling.ts";
import { decodeDocument, MIB } from "../system/text.ts";

/** The text of an agent's prompt file, if it can be read. */
export function findTemplate(root: string, { prompt, promptText }: Pick<Agent, "prompt" | "promptText">) {
  if (prompt === undefined) return promptText;
  try {
    return decodeDocument(readBounded(pathOnDisk(root, prompt), 4 * MIB));
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
}

export function readTemplate(root: string, agent: Pick<Agent, "name" | "prompt" | "promptText">): string {
  const template = findTemplate(root, agent);
  if (template === undefined) throw new FileFailure(lineOf(unreadablePrompt(agent)), agent.prompt);
  return template;
}

export function unreadablePrompt({ name, prompt }: Pick<Agent, "name" | "prompt">): Fault {
  const [kind, setting] = programOf(name) ? ["agent", "its promptFile"] : ["assistant", "bf.yaml"];
  return { cause: `${prompt}: cannot read ${kind} ${name}'s prompt`, remedy: `restore it or correct ${setting}` };
}

/** An agent's `instructions` as one text, in which nothing is a placeholder. Throws a Failure for a file that is missing. */
export function readInstructions(root: string, { instructions = [] }: Pick<Agent, "instructions">): string {
  return instructions.map((file) => readInstructionsFile(root, file).trim()).join("\n\n");
}

function readInstructionsFile(root: string, file: string): string {
  try {
    return decodeDocument(readBounded(userPath(root, file), MIB));
  } catch (error) {
    if (isShortage(error)) throw error;
    const cause = `${file}: ${systemFault(error)?.cause ?? describe(error)}`;
    throw new Failure({ cause, remedy: "restore the file, or correct instructions" });
  }
}

import { join } from "node:path";
import type { Agent } from "../config/agent.ts";
import { Failure } from "../system/failure.ts";
import { readBounded } from "../system/files.ts";
import { decodeDocument, MIB } from "../system/text.ts";

/** The text of an agent's prompt file, if it can be read. */
export function findTemplate(root: string, { prompt }: Pick<Agent, "prompt">): string | undefined {
  try {
    return decodeDocument(readBounded(join(root, prompt), 4 * MIB));
  } catch {
    return undefined;
  }
}

export function readTemplate(root: string, agent: Pick<Agent, "name" | "prompt">): string {
  const template = findTemplate(root, agent);
  if (template === undefined) throw new Failure(unreadablePrompt(agent));
  return template;
}

export function unreadablePrompt({ name, prompt }: Pick<Agent, "name" | "prompt">): string {
  return `${prompt}: cannot read assistant ${name}'s prompt; restore it or correct bf.yaml`;
}

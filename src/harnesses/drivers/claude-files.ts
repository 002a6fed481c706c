import { join, resolve } from "node:path";
import * as z from "zod";
import { expandHome } from "../../system/paths.ts";
import type { DrivenTurn } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import { hasParentSegment, isWithin, NO_PARENT_SEGMENT, realPath } from "../path-rules.ts";
import { refusalOf, type SandboxPolicy } from "../sandbox/policy.ts";

// Claude Code's file tools run outside its sandbox. The gate holds those with a `file_path`, and this the others.

const payloadSchema = z.object({ transcript_path: z.string().endsWith(".jsonl") });

/** Why the sandbox refuses a search, or an edit of a notebook. */
export function refusalOfOtherFiles({ sandbox, folder }: DrivenTurn, { name, args }: ToolUse): string | undefined {
  if (!sandbox) return undefined;
  // Claude Code trims a path before it uses it.
  const text = (key: string) => String(args[key] ?? "").trim();
  const absolute = (...parts: string[]) => resolve(folder, ...parts.map(expandHome));
  const named = { NotebookEdit: ["notebook_path"], Grep: ["path"], Glob: ["path", "pattern"] }[name]?.map(text);
  if (!named) return undefined;
  if (named.some(hasParentSegment)) return NO_PARENT_SEGMENT;
  if (name === "NotebookEdit") return refusalOf(sandbox, { access: "write", path: absolute(...named) });
  const patternRoot = name === "Glob" ? [absolute(text("path"), fixedPartOf(text("pattern")))] : [];
  return [absolute(text("path")), ...patternRoot].map((path) => refusalOfSearch(sandbox, path)).find(Boolean);
}

/** The folders that a pattern begins with. */
function fixedPartOf(pattern: string): string {
  const wildcard = pattern.search(/[*?[{]/);
  return wildcard < 0 ? pattern : pattern.slice(0, pattern.lastIndexOf("/", wildcard) + 1);
}

/** A search follows no link below its folder, but enters every folder. */
function refusalOfSearch(policy: SandboxPolicy, path: string): string | undefined {
  const holdsHidden = policy.hidden.some((hidden) => isWithin(path, hidden));
  const tooWide = holdsHidden ? `${path} holds private files. Search a folder inside it.` : undefined;
  return refusalOf(policy, { access: "read", path }) ?? tooWide;
}

/** It saves a long result beside the session's transcript, and tells the model to read it there. */
export function withSavedResults(turn: DrivenTurn, payload: unknown): DrivenTurn {
  const { sandbox } = turn;
  const { data } = payloadSchema.safeParse(payload);
  if (!sandbox || !data) return turn;
  const folder = realPath(join(data.transcript_path.replace(/\.jsonl$/, ""), "tool-results"));
  return { ...turn, sandbox: { ...sandbox, read: [...sandbox.read, folder] } };
}

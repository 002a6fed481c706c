import { mcpServerOf } from "../../config/mcp-servers.ts";
import { HOST_BASH } from "../../config/own-tools.ts";
import { hostOf } from "../../harnesses/ask-rules.ts";
import { namedFile } from "../../harnesses/gate.ts";
import type { Request, ToolUse } from "../../queue/questions.ts";
import { sha256 } from "../../system/ids.ts";
import { expand } from "../../system/text.ts";
import { callText, spellOut } from "./call-text.ts";

// A scope is the line by which a grant is stored and matched, so its words must never change.

/** A grant keeps only the line that `scopeOf` gave, so it is known by that line's form. */
const SCOPES: [form: RegExp, allows: string][] = [
  [/^commands that reach (?<subject>.+)/s, "let its commands reach this host"],
  [
    /^installing the program (?<subject>\S+) with the files/,
    "install this program, with exactly the files that you saw",
  ],
  [/^WebFetch from (?<subject>.+)/s, "fetch pages from this host"],
  [/^Bash: (?<subject>.*)/s, "run exactly this command"],
  [new RegExp(`^${HOST_BASH}: (?<subject>.*)`, "s"), "run exactly this command outside the sandbox"],
  [/^(?<tool>[\w.-]+) of (?<subject>.+)/s, "use {{tool}} on this file"],
  [/^(?<tool>[\w.-]+): (?<subject>.*)/s, "use {{tool}} with exactly these arguments"],
];

/** What `/always` covers. Nothing for a choice. */
export function scopeOf(request: Request): string | undefined {
  if (request.kind === "choice") return undefined;
  if (request.kind === "host") return `commands that reach ${request.host}`;
  if (request.install) {
    return `installing the program ${request.install.program} with the files ${sha256(JSON.stringify(request.install))}`;
  }
  const { covered } = coverageOf(request.call);
  // Otherwise a yes for one reason would silence a hook that has another.
  return request.why === undefined ? covered : `${covered} (when a hook says: ${request.why})`;
}

/** What a saved scope allows, in words. `subject` is the exact command, host, file or tool. */
export function showScope(scope: string): { allows: string; subject: string } {
  for (const [pattern, allows] of SCOPES) {
    const { tool = "", subject } = pattern.exec(scope)?.groups ?? {};
    if (subject !== undefined) return { allows: expand(allows, { tool }), subject: spellOut(subject) };
  }
  return { allows: "use this tool, with any arguments", subject: spellOut(scope) };
}

export function coverageOf(call: ToolUse): { covered: string; inShort: string } {
  const { name, args } = call;
  const host = name === "WebFetch" && hostOf(args.url);
  if (host) return { covered: `WebFetch from ${host}`, inShort: "for this host" };
  if (mcpServerOf(name)) return { covered: name, inShort: "for this tool, with any arguments" };
  if (namedFile(call).length > 0) return { covered: `${name} of ${args.file_path}`, inShort: "for this file" };
  return {
    covered: `${name}: ${callText(call)}`,
    inShort: `for exactly this ${"command" in args ? "command" : "call"}`,
  };
}

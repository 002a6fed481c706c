import type { Agent } from "../../config/agent.ts";
import type { Finding, KeyPath } from "../../config/yaml-file.ts";
import { toolNames } from "../../harnesses/permissions.ts";

const ANY_COMMAND = ["Bash", "Bash(*)"];
const FILE_TOOLS = ["Read", "Write", "Edit"];

/** The entries of `tools` by which a run could do unasked what `ask` is there to hold back. */
export function waysRoundAsk(agent: Agent, at: KeyPath): Finding[] {
  return (agent.tools ?? []).flatMap((entry, index) => {
    const message = wayRound(agent, entry);
    return message ? [{ path: [...at, "tools", index], message }] : [];
  });
}

function wayRound({ ask = [], sandbox }: Agent, entry: string): string | undefined {
  if (ask.length === 0 || ask.includes(entry)) return undefined;
  const isShell = ANY_COMMAND.includes(entry);
  if (sandbox) {
    const fileTool = toolNames(ask).find((name) => FILE_TOOLS.includes(name));
    return isShell && fileTool ? `a command can do unasked what ${fileTool} asks for; move ${entry} to ask` : undefined;
  }
  const remedy = `set sandbox: true, give ${entry.replace("(*)", "")} a pattern, or move it to ask`;
  if (isShell) return `without a sandbox, a command can do unasked all that ask holds back; ${remedy}`;
  return entry === "Write" || entry === "Edit"
    ? `without a sandbox, ${entry} can change bf.yaml, and so take ask away; ${remedy}`
    : undefined;
}

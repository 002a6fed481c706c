// Codex merges a server that we give it with the owner's own of that name, secrets included. So ours get a suffix.

const SUFFIX = "_via_bf";

/** What Codex calls a server of the agent's `mcp`. */
export function serverInCodex(name: string): string {
  return name + SUFFIX;
}

/** The reverse. Any other server keeps its name. */
export function serverInTools(name: string): string {
  return name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : name;
}

import { type Agent, CHAT_NAMES, mayAsk, programOf } from "../../config/agent.ts";
import { ownerIds } from "../../config/people.ts";
import type { Config } from "../../config/schema.ts";
import { activeWebhooks } from "../../config/webhooks.ts";
import type { Finding, KeyPath } from "../../config/yaml-file.ts";
import { toolNames } from "../../harnesses/permissions.ts";
import { subscriptions } from "../jobs/subscriptions.ts";

const ANY_COMMAND = ["Bash", "Bash(*)"];
const FILE_TOOLS = ["Read", "Write", "Edit"];
const ALSO_DONE_BY = new Map([
  ["Read", ["Grep"]],
  ["Edit", ["Write", "NotebookEdit"]],
]);

export const NO_OWNER_TO_ASK =
  "no owner can answer a question from a chat, so one waits up to a day for bf queue or the console; run bf channel add, or add yourself to owners on a channel that it listens to";

/** The owners whose answer would be heard. A channel that is listened to can send too. */
export function reachableOwners(config: Config): string[] {
  const inputs = [...subscriptions(config, "stream"), ...subscriptions(config, "read")];
  return ownerIds(config).filter((owner) => inputs.some(({ channel }) => owner.startsWith(`${channel}:`)));
}

/** Whoever runs an agent by hand is asked on the screen, so only one that runs unattended needs an owner in a chat. */
export function unheardQuestions(config: Config, agent: Agent, path: KeyPath): Finding[] {
  const isUnheard = mayAsk(agent) && runsUnattended(config, agent) && reachableOwners(config).length === 0;
  return isUnheard ? [{ path, message: NO_OWNER_TO_ASK }] : [];
}

function runsUnattended(config: Config, { name, wake }: Agent): boolean {
  const { assistants, programs, chat } = config;
  const program = programOf(name);
  const assistant = assistants.get(name);
  const isOfChat = program ? CHAT_NAMES.includes(program) : name === chat.assistant;
  const hasWebhook = [...activeWebhooks(config).values()].some((webhook) => webhook.assistant === name);
  if (wake || hasWebhook || (isOfChat && chat.inputs.length > 0)) return true;
  return assistant ? assistant.inputs.length + assistant.schedules.size > 0 : programs.has(program ?? "");
}

/** The entries of `tools` by which a run could do unasked what `ask` is there to hold back. */
export function waysRoundAsk(agent: Agent, at: KeyPath): Finding[] {
  return (agent.tools ?? []).flatMap((entry, index) => {
    const message = wayRound(agent, entry);
    return message ? [{ path: [...at, "tools", index], message }] : [];
  });
}

function wayRound({ ask = [], sandbox }: Agent, entry: string): string | undefined {
  if (ask.length === 0 || ask.includes(entry)) return undefined;
  const overlapping = toolNames(ask).find((name) => ALSO_DONE_BY.get(name)?.includes(entry));
  if (overlapping && !toolNames(ask).includes(entry)) {
    return `${entry} can do, without asking, what ${overlapping} asks for; name ${entry} under ask too`;
  }
  const isShell = ANY_COMMAND.includes(entry);
  if (sandbox) {
    const fileTool = toolNames(ask).find((name) => FILE_TOOLS.includes(name));
    return isShell && fileTool
      ? `a command can do, without asking, what ${fileTool} asks for; move ${entry} to ask`
      : undefined;
  }
  const remedy = `set sandbox: true, give ${entry.replace("(*)", "")} a pattern, or move it to ask`;
  if (isShell)
    return `without a sandbox, a command can do, without asking, everything that is listed under ask; ${remedy}`;
  return entry === "Write" || entry === "Edit"
    ? `without a sandbox, ${entry} can change bf.yaml, and so take ask away; ${remedy}`
    : undefined;
}

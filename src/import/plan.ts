// What a reader makes of another program's home. It is plain data, and knows nothing of the brain.

export const TITLES = { openclaw: "OpenClaw", hermes: "Hermes" };
export type Program = keyof typeof TITLES;

export type Kind =
  "assistant" | "instructions" | "facts" | "note" | "skill" | "channel" | "schedule" | "file" | "setting";

export interface LeftOut {
  kind: Kind;
  name: string;
  reason: string;
}

export interface Plan {
  program: Program;
  /** The main one comes first. */
  agents: PlannedAgent[];
  channels: PlannedChannel[];
  jobs: PlannedJob[];
  /** What its jobs run. */
  scripts: PlannedFile[];
  /** Every token, key and password that was seen, so that none is copied with a text. */
  secrets: string[];
  warnings: string[];
}

export interface PlannedFile {
  /** Below the folder of its kind. */
  path: string;
  content: Buffer;
  isExecutable?: boolean;
}

export interface PlannedText {
  path: string;
  text: string;
}

export interface PlannedAgent {
  id: string;
  /** One that is not in use is kept as a file, and joins no prompt. */
  persona: (PlannedText & { isUnused?: boolean })[];
  /** Markdown, as in MEMORY.md. */
  memory: string;
  notes: PlannedText[];
  skills: PlannedSkill[];
}

export interface PlannedSkill {
  name: string;
  /** The text of its SKILL.md. */
  text: string;
  others: PlannedFile[];
}

export const PLATFORMS = ["telegram", "discord"] as const;
export type Platform = (typeof PLATFORMS)[number];

export function platformOf(name: string | undefined): Platform | undefined {
  return PLATFORMS.find((one) => one === name?.toLowerCase());
}

export const DEFAULT_ACCOUNT = "default";

export interface PlannedChannel {
  platform: Platform;
  account: string;
  token: string;
  allow: string[];
  /** Those of `allow` whom the source names as owners. */
  owners: string[];
  groups: string[];
  /** A self-hosted server. */
  apiUrl?: string;
  /** The agent that answers there, if not the main one. */
  agent?: string;
}

export type When =
  | { kind: "once"; instant: number; zone?: string }
  /** `beat` is any time at which it ran, or will. */
  | { kind: "every"; period: number; beat?: number }
  | { kind: "cron"; expression: string; seconds: "first" | "last"; zone?: string }
  | { kind: "daily"; times: string[]; zone?: string };

export type Destination =
  /** Without `chat`, the channel's default. */
  | { kind: "chat"; platform: Platform; account?: string; chat?: string; thread?: string; isGroup: boolean }
  | { kind: "owner" }
  | { kind: "nowhere" }
  | { kind: "unknown"; reason: string };

export interface PlannedJob {
  id: string;
  name: string;
  /** The main one, if absent. */
  agent?: string;
  prompt: string;
  when: When;
  destinations: Destination[];
  runsLeft?: number;
  /** Why it arrives switched off. */
  off?: string;
  /** How it will differ from what it was. */
  remarks: string[];
}

/** Stands in a job's prompt for the folder to which its scripts are copied. */
export const SCRIPT_FOLDER = "{importedScripts}";

export const OFF = {
  already: "it was off there too",
  heartbeat: "each heartbeat starts the model, even with nothing to say",
  limits: "its tools were limited, and here it would have all of the assistant's",
  command: "it runs a command",
  condition: "it ran only on a condition, which the model would now have to check each time",
};

export const NO_SUCH_SETTING = "not read; models and logins are the harness's own, and the rest is set in bf.yaml";

export function lostLimits(whose: string, keys: string[]): string {
  return (
    `The limits on the tools of ${whose} were not imported (${keys.join(", ")}). ` +
    "Here it can use all that its assistant can, so limit that in bf.yaml before bf watch runs."
  );
}

import { AlarmClock, Bell, type LucideIcon, Repeat, SquareTerminal } from "lucide-preact";
import type { PlanSummary } from "../../../routes/plan-replies.ts";
import { capitalised } from "../../../sentences.ts";

export function titleOf({ kind, name, agent, gist }: PlanSummary): string {
  if (kind === "wake") return `${agent} checks back`;
  return name === null ? gist : capitalised(name.replaceAll("-", " "));
}

export function kindOf({ kind, agent, isReminder }: PlanSummary): { label: string; Icon: LucideIcon } {
  if (isReminder) return { label: "Reminder", Icon: Bell };
  if (kind === "program") return { label: "Program", Icon: SquareTerminal };
  if (kind === "wake") return { label: `A later run that ${agent} asked for`, Icon: AlarmClock };
  return { label: `Schedule of ${agent}`, Icon: Repeat };
}

/** What its title leaves unsaid. */
export const excerptOf = ({ kind, gist }: PlanSummary) => (kind === "reminder" ? "" : gist);

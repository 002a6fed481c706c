import { PROGRAMS_GROUP } from "../../config/agent.ts";
import { declared } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";

const GROUPS = { sensors: "sensor", routines: "routine", assistants: "assistant" } as const;

type Group = keyof typeof GROUPS;

/** The names given on the command line. When there are none at all, everything is selected. */
export type Selection = Record<Group, string[]>;

export const EVERYTHING: Selection = { sensors: [], routines: [], assistants: [] };

export function selectsEverything(selection: Selection): boolean {
  return Object.values(selection).every((names) => names.length === 0);
}

export function checkSelection(config: Config, selection: Selection): void {
  for (const group of Object.keys(GROUPS) as Group[]) {
    for (const name of selection[group]) declared<unknown>(config[group], GROUPS[group], name);
  }
}

/** The enabled entries of a group that the selection covers. */
export function selected(config: Config, selection: Selection, group: Group): string[] {
  const isCovered = (name: string) => selectsEverything(selection) || selection[group].includes(name);
  return [...config[group]].filter(([name, { enabled }]) => enabled && isCovered(name)).map(([name]) => name);
}

/** The groups whose work a dispatcher should start, where the empty one is for sends by no agent. */
export function groupsToDispatch(config: Config, selection: Selection): string[] {
  const assistants = selected(config, selection, "assistants");
  return selectsEverything(selection) ? [...assistants, PROGRAMS_GROUP, ""] : assistants;
}

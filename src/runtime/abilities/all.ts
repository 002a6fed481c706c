import type { Ability } from "./ability.ts";
import { learning } from "./learning/ability.ts";
import { reminders } from "./reminders/reminders.ts";
import { wakes } from "./wakes/wakes.ts";

export const ABILITIES: Ability[] = [wakes, learning, reminders];

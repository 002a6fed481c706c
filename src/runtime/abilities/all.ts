import type { Ability } from "./ability.ts";
import { files } from "./files/ability.ts";
import { learning } from "./learning/ability.ts";
import { memory } from "./memory/ability.ts";
import { programs } from "./programs/ability.ts";
import { reminders } from "./reminders/reminders.ts";
import { schedules } from "./schedules/ability.ts";
import { tasks } from "./tasks/ability.ts";
import { wakes } from "./wakes/wakes.ts";

export const ABILITIES: Ability[] = [wakes, learning, reminders, memory, schedules, files, tasks, programs];

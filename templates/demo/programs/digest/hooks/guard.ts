import type { Turn } from "brainframe";

export function onOutput(t: Turn, text: string) {
  if (!t.spawned) return `**Today's digest**\n\n${text}`;
}

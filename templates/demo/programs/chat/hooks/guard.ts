import type { Turn } from "brainframe";

export function onInput(_t: Turn, text: string) {
  return text.replace(/\b\d{16}\b/g, "[a card's number]");
}

import { Failure, type Fault, lineOf } from "../system/failure.ts";

// The errors whose remedy takes a terminal. A chat offers its own commands in their place.

const REMEDIES = {
  "settings-changed": "retry it with bf queue to accept the new ones",
  "route-changed": "retry it with bf queue to accept the new one",
  killed: "inspect before retrying",
  silent: "retry or cancel the job",
  "text-too-long": "cancel the job to unblock its conversation",
  "prompt-too-large": "shorten the prompt file or the input, or cancel the job to unblock its conversation",
  "schedule-gone": "cancel the job",
  "assistant-gone": "restore it, or cancel them with bf queue",
  "no-room": "resolve some with bf queue",
  full: "resolve some of its items with bf queue",
  "unknown-id": "bf queue lists them",
};

export function queueFault(code: keyof typeof REMEDIES, cause: string): Failure {
  return new Failure({ code, cause, remedy: REMEDIES[code] });
}

export function lineForChat(fault: Fault): string {
  return fault.code && fault.code in REMEDIES ? fault.cause : lineOf(fault);
}

// An item's error is saved as one line, with no code. So these two know it by its remedy, whose words must not change.

export function wasKilled(line: string | null): boolean {
  return line?.endsWith(`; ${REMEDIES.killed}`) ?? false;
}

export function withoutTerminalRemedy(line: string | null): string {
  return Object.values(REMEDIES).reduce((rest, remedy) => rest.replace(`; ${remedy}`, ""), line ?? "");
}

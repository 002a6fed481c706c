import { BaseSequencer } from "vitest/node";

// A fresh checkout has no timings, and a file's size says little: a sweep is a few lines.
const LONGEST = [
  "simulation/simulation",
  "channels/contract/telegram",
  "channels/contract/slack",
  "channels/contract/discord",
  "people/tools",
  "questions/approvals",
  "programs/ability",
  "slow/abilities",
  "slow/telegram",
  "slow/questions",
  "slow/gate",
  "slow/crash",
  "slow/network",
  "slow/dream-crash",
  "slow/discord",
  "slow/learning",
  "slow/reminders",
  "slow/full-queue",
  "slow/slack",
  "slow/planted-bugs",
  "slow/injected-mail",
  "slow/simulation",
  "slow/hook-overruns",
  "slow/progress",
  "real/codex-driver",
  "real/codex-live-driver",
  "real/pi-old-name-driver",
  "real/claude-driver",
  "real/codex-live",
  "real/codex-sandbox",
  "real/email-contract",
  "real/pi-driver",
  "real/gemini-driver",
  "real/opencode-driver",
  "real/opencode-live",
  "real/gemini-live",
  "real/pi-live",
  "real/pi-old-name-sandbox",
  "real/claude-sandbox",
  "real/pi-old-name-live",
  "real/pi-sandbox",
  "real/claude-live",
  "real/doctor",
  "real/console-chat",
  "real/guide",
  "real/workers-faults",
  "real/gemini-sandbox",
  "real/opencode-sandbox",
  "real/opencode-asking",
  "real/gemini-asking",
  "real/email",
  "real/codex-asking",
  "real/pi-asking",
  "real/pi-old-name-asking",
  "real/claude-asking",
];

function rank({ moduleId }) {
  const index = LONGEST.findIndex((name) => moduleId.endsWith(`/test/${name}.test.js`));
  return index < 0 ? LONGEST.length : index;
}

/** Starts the longest files first, so that none is left to run alone at the end. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

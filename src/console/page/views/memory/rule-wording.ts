import type { Reason } from "../../../../preferences/notes/rule.ts";
import type { Rule } from "../../../routes/preferences.ts";
import type { Tone } from "../../components/badge.tsx";

export const STATES: Record<Rule["preference"]["status"], { label: string; tone: Tone; means?: string }> = {
  confirmed: { label: "Confirmed", tone: "good", means: "The assistant follows it." },
  unconfirmed: { label: "On trial", tone: "busy", means: "The assistant follows it, and its first use confirms it." },
  quarantine: {
    label: "Set aside",
    tone: "doubt",
    means: "It was broken as often as it was followed, so it is left out.",
  },
  retired: { label: "Retired", tone: "plain" },
};

export const REASONS: Record<Reason, string> = {
  "expired-unconfirmed": "It was never used during its trial.",
  "stale-no-evidence": "It went unused for too long.",
  rebutted: "You asked for the opposite.",
  "user-rejected": "You rejected it.",
  "quarantine-violated": "It was broken again after it was set aside.",
  "superseded-by-context": "It no longer applied.",
  "merged-into": "It became part of another rule.",
};

export const RESULTS: Record<Rule["evidence"][number]["result"], { label: string; tone: Tone }> = {
  applied: { label: "Followed", tone: "good" },
  violated: { label: "Broken", tone: "bad" },
  outdated: { label: "Out of date", tone: "doubt" },
};

export const times = (count: number) => (count === 1 ? "once" : `${count.toLocaleString()} times`);

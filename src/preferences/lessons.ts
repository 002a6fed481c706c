import { describe, Failure } from "../system/failure.ts";
import { oneLine, shorten } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { whileLocked } from "./changes.ts";
import { signsOf } from "./dream/state.ts";
import { readEvidence } from "./evidence.ts";
import { addFeedback } from "./feedback.ts";
import { ruleSlug } from "./notes/names.ts";
import { opposite, type Sign } from "./notes/signal.ts";
import { outlookOf } from "./outlook.ts";
import { addEvidence } from "./rules.ts";
import { initVault } from "./scaffold.ts";
import { hasVault, scanRetired, type Vault } from "./vault.ts";

/** What one run taught, once the trust rule has had its say. */
export interface Lessons {
  agent: string;
  time: number;
  /** A link to the run's record. */
  link: string;
  /** Names the message, so that it gives a topic one signal however many runs answer it. */
  key: string;
  feedback: { topic: string; principle: string; stance: "supports" | "opposes"; quote: string }[];
  applied: { preference: string; result: "applied" | "violated" }[];
}

/** Writes what is not written yet, so a repeat after a crash adds nothing. Gives the reasons for what it refused. */
export function writeLessons(vault: Vault, lessons: Lessons, patience: number): string[] {
  if (!hasVault(vault)) initVault(vault);
  const writes = [
    ...lessons.feedback.map((item) => () => writeSignal(vault, lessons, item)),
    ...lessons.applied.map((item) => () => writeEvidence(vault, lessons, item)),
  ];
  return whileLocked(vault, () => writes.flatMap(refusalOf), patience);
}

function refusalOf(write: () => void): string[] {
  try {
    write();
    return [];
  } catch (error) {
    if (error instanceof Failure) return [describe(error)];
    throw error;
  }
}

function writeSignal(vault: Vault, { agent, time, link, key }: Lessons, item: Lessons["feedback"][number]): void {
  const topic = item.topic.trim();
  const present = presentSign(vault, topic, time);
  if (!present && scanRetired(vault).items.some((rule) => rule.topic === topic && rule.rejection)) {
    throw new Failure("the owner has rejected the rule on its topic");
  }
  const sign = present && item.stance === "opposes" ? opposite(present) : (present ?? "positive");
  const words = { principle: oneLine(item.principle), raw: shorten(item.quote, 4096) };
  addFeedback(vault, { topic, sign, agent, source: [link], key, ...words }, time);
}

/** The sign of a topic's principle, active or pending. Praise for obeying a negative rule is thus negative too. */
function presentSign(vault: Vault, topic: string, now: number): Sign | undefined {
  const { rules, waiting, pending } = outlookOf(vault, now);
  const rule = rules.find((one) => one.topic === topic);
  return rule ? signsOf(vault, [rule], waiting).get(rule.id) : pending.find((one) => one.topic === topic)?.sign;
}

function writeEvidence(
  vault: Vault,
  { agent, time, link }: Lessons,
  { preference, result }: Lessons["applied"][number],
): void {
  const dayStart = time - (time % DAY);
  const ofDay = (readEvidence(vault, dayStart).get(ruleSlug(preference)) ?? []).filter(
    (one) => one.time < dayStart + DAY,
  );
  const isCounted = ofDay.some((one) => one.artifact === link || (result === "applied" && one.result === "applied"));
  if (!isCounted) addEvidence(vault, preference, { result, artifact: link }, { agent, now: time });
}

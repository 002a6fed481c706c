import { ruleSlug } from "../../preferences/notes/names.ts";
import type { Rule } from "../../preferences/notes/rule.ts";
import { scanRules, vaultAt } from "../../preferences/vault.ts";
import type { JobRequest } from "../../queue/jobs.ts";
import { describeLoss } from "../../queue/loss.ts";
import { forgetNotice, markNotified, wasNotified } from "../../queue/notices.ts";
import { DAY } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { controllerOf, controllers, ownersAddress, queueNotice } from "./addresses.ts";
import { bulleted } from "./wording.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock">;

// An assistant with `control` never just goes quiet. Notices follow from what is stored, so a kill loses none.

const SETTINGS_ARE_BROKEN = "My settings have a problem. I will save your messages, and answer them once this is fixed";
const RULE_IS_NEWS_FOR = 2 * DAY;

interface About {
  agent?: string | null;
  request?: Partial<JobRequest>;
}

/** Tells the owner, unless something with this key has been told. */
export function tellOnce(runtime: Needs<"config" | "store">, key: string, text: string, about: About = {}): void {
  tellNews(runtime, new Map([[key, text]]), (texts) => texts.join(), about);
}

/** Never throws, since collection goes on without a queue. What could not be told is told after the next run. */
export function tellOfWarnings(runtime: Needs<"config" | "store">, sensor: string, warnings: string[]): void {
  const items = new Map(warnings.map((warning) => [`warning ${sensor} ${warning}`, warning]));
  try {
    tellNews(runtime, items, (news) => `The sensor ${sensor} had to leave something out:\n${bulleted(news)}`);
  } catch {
    // The queue's own trouble is reported by the work that depends on it.
  }
}

/** Tells, in one message, of those items whose keys have not been told. */
function tellNews<T>(
  runtime: Needs<"config" | "store">,
  items: Map<string, T>,
  word: (news: T[]) => string,
  about: About = {},
): void {
  const { store } = runtime;
  const untold = () => [...items].filter(([key]) => !wasNotified(store, key));
  const controller = controllerOf(runtime.config(), about.agent ?? null);
  if (!controller || untold().length === 0) return;
  store.commit((tx) => {
    const news = new Map(untold());
    const address = ownersAddress(runtime, controller, about.request);
    if (!address || news.size === 0) return;
    for (const key of news.keys()) markNotified(tx, key);
    queueNotice(tx, runtime.config(), controller, address, word([...news.values()]));
  });
}

/** With `error` undefined, bf.yaml is valid again, so its next fault will be told. */
export function tellOfConfig(runtime: Needs<"config" | "store">, error: string | undefined): void {
  if (error) tellOnce(runtime, "config", `${SETTINGS_ARE_BROKEN}: ${error}.`);
  else runtime.store.commit((tx) => forgetNotice(tx, "config"));
}

export function tellOfNewRules(runtime: Dependencies): void {
  if (controllers(runtime.config()).length === 0) return;
  const rules = scanRules(vaultAt(runtime.brain.root)).items;
  const recent = rules.filter(({ created }) => runtime.clock.now() - created < RULE_IS_NEWS_FOR);
  tellNews(runtime, new Map(recent.map((rule) => [`rule ${rule.id} ${rule.created}`, rule])), describeRules);
}

function describeRules(rules: Rule[]): string {
  const lines = rules.map(({ id, principle }) => `${principle} (if that is wrong, send \`/forget ${ruleSlug(id)}\`)`);
  return lines.length === 1 ? `I have learned a rule: ${lines[0]}` : `I have learned new rules:\n${bulleted(lines)}`;
}

export function tellOfLoss(runtime: Needs<"config" | "store">): void {
  const loss = describeLoss(runtime.store);
  if (loss) tellOnce(runtime, "loss", `I need you at the computer: ${loss}.`);
}

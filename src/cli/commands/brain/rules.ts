import type { Evidence } from "../../../preferences/evidence.ts";
import * as rules from "../../../preferences/rules.ts";
import { asOwner } from "../../../runtime/abilities/learning/brain-writes.ts";
import { print } from "../../output.ts";
import { actorOf, printWithWarnings, required, type VaultOptions, vaultOf } from "./vault.ts";

export interface RuleOptions extends VaultOptions {
  id?: string;
  pref?: string;
  preference?: string;
  prefId?: string;
}

export function ruleNamed(argument: string | undefined, { id, pref, preference, prefId }: RuleOptions): string {
  return required("the rule's id", argument, id, pref, preference, prefId);
}

export async function applyEvidence(id: string | undefined, options: RuleOptions & Evidence) {
  const [vault, name] = [vaultOf(options), ruleNamed(id, options)];
  const result = await asOwner(vault, () => rules.addEvidence(vault, name, options, actorOf(options)));
  print(options, result, () => `Logged ${result.preference} as ${result.result}. The next dream counts it.`);
}

export async function reject(id: string | undefined, options: RuleOptions & { reason?: string }) {
  const [vault, name] = [vaultOf(options), ruleNamed(id, options)];
  const request = { reason: options.reason, evenIfPinned: options.yes };
  const result = await asOwner(vault, () => rules.reject(vault, name, request, actorOf(options)));
  printWithWarnings(options, result, () => `${result.id} is retired, and its topic will not come back.`);
}

export const pin = (id: string | undefined, options: RuleOptions) => setPin(id, options, true);
export const unpin = (id: string | undefined, options: RuleOptions) => setPin(id, options, false);

async function setPin(id: string | undefined, options: RuleOptions, pinned: boolean) {
  const [vault, name] = [vaultOf(options), ruleNamed(id, options)];
  const result = await asOwner(vault, () => rules.pin(vault, name, pinned, actorOf(options)));
  print(options, result, () => `${result.id} is ${pinned ? "pinned, so it will not retire by itself" : "not pinned"}.`);
}

import { findBrainRoot } from "../../../config/brain.ts";
import { readableVault } from "../../../preferences/changes.ts";
import type { Actor } from "../../../preferences/rules.ts";
import { type Vault, vaultAt } from "../../../preferences/vault.ts";
import { defaultAgent } from "../../../runtime/abilities/learning/brain-writes.ts";
import { Failure, UsageFailure } from "../../../system/failure.ts";
import { type GlobalOptions, print, printError } from "../../output.ts";

// What the verbs of `bf brain` share.

export interface VaultOptions extends GlobalOptions {
  vault?: string;
  agent?: string;
  yes?: boolean;
}

export function vaultOf({ vault, brain }: VaultOptions): Vault {
  return vaultAt(vault ?? findBrainRoot(brain));
}

export function vaultToRead(options: VaultOptions): Vault {
  return readableVault(vaultOf(options));
}

export function actorOf({ agent = defaultAgent("owner") }: VaultOptions): Actor {
  return { agent, now: Date.now() };
}

/** Something that may be given in more than one way, and must be given. */
export function required<T>(what: string, ...spellings: (T | undefined)[]): T {
  const [given, ...others] = new Set(spellings.filter((value) => value !== undefined));
  if (given === undefined) throw new UsageFailure(`${what} is missing`);
  if (others.length > 0) throw new UsageFailure(`${what} is given twice, differently`);
  return given;
}

export function printWithWarnings<T extends { warnings: string[] }>(
  options: VaultOptions,
  result: T,
  show: (result: T) => string,
) {
  print(options, result, show);
  for (const warning of result.warnings) printError(warning);
}

export async function confirm({ yes }: VaultOptions, question: string): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new UsageFailure("there is no terminal to ask on; add --yes to go ahead");
  const { askYesOrNo } = await import("../../ask.ts");
  if (!(await askYesOrNo(question, false))) throw new Failure("nothing was changed");
}

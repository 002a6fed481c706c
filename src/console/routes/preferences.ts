import * as z from "zod";
import { whileLocked } from "../../preferences/changes.ts";
import { findRule, pin, reject } from "../../preferences/rules.ts";
import { requireVault, type Vault, vaultAt } from "../../preferences/vault.ts";
import { ruleReport, rulesReport } from "../../runtime/reports/rules.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure } from "../../system/failure.ts";
import { bodyOf, idOf, type Router } from "./router.ts";

const VAULT_WAIT = 1000;

export type Preferences = ReturnType<typeof rulesReport>;
export type Rule = ReturnType<typeof ruleReport>;

/** The rule as the person saw it. */
const seenSchema = z.object({ principle: z.string().optional(), scope: z.string().nullish() });

export function preferenceRoutes(router: Router, runtime: Runtime): void {
  const vault = () => requireVault(vaultAt(runtime.brain.root));
  const owner = () => ({ agent: "owner", now: runtime.clock.now() });
  const writing = <T>(write: (locked: Vault) => T) => whileLocked(vault(), () => write(vault()), VAULT_WAIT);
  router.get("/preferences", () => rulesReport(vaultAt(runtime.brain.root), runtime.clock.now()));
  router.get("/preferences/:id", (context) => ruleReport(vault(), idOf(context)));
  router.post("/preferences/:id/pin", (context) => writing((locked) => pin(locked, idOf(context), true, owner())));
  router.post("/preferences/:id/unpin", (context) => writing((locked) => pin(locked, idOf(context), false, owner())));
  router.post("/preferences/:id/reject", async (context) => {
    const seen = await bodyOf(context, seenSchema);
    return writing((locked) => {
      requireAsSeen(locked, idOf(context), seen);
      return reject(locked, idOf(context), { evenIfPinned: true }, owner());
    });
  });
}

function requireAsSeen(vault: Vault, id: string, seen: z.output<typeof seenSchema>): void {
  const { principle, scope = null } = findRule(vault, id);
  if (seen.principle === undefined || (seen.principle === principle && seen.scope === scope)) return;
  throw new Failure("that rule was changed meanwhile, so it still applies; look at it again");
}

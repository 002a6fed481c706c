import type { SessionLink } from "../driver.ts";
import { proxySocketIn } from "./bubblewrap.ts";
import { type AskAboutHost, NOT_LISTED } from "./hosts.ts";
import { openProxy, type ProxyRules } from "./proxy.ts";

/** It lasts as long as the session's process. */
export async function openProxyFor({ stopped }: SessionLink, scratch: string, rules: ProxyRules): Promise<void> {
  const close = await openProxy(proxySocketIn(scratch), rules);
  if (stopped.aborted) close();
  else stopped.addEventListener("abort", close);
}

/** Asks whoever owns the turn under way. */
export function askingOwner(link: SessionLink): AskAboutHost {
  return async (host, gone) => (link.owner ? (await link.owner.ask({ kind: "host", host }, gone)).denial : NOT_LISTED);
}

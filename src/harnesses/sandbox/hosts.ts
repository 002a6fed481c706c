// Which hosts and addresses the commands in our own sandbox may reach.
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import os from "node:os";
import { Failure } from "../../system/failure.ts";
import { matchesHost } from "../ask-rules.ts";

const THIS_MACHINE = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "::/127", "fe80::/10"];
const PRIVATE = [
  "10.0.0.0/8",
  "100.64.0.0/10",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "224.0.0.0/3",
  "fc00::/7",
  "ff00::/8",
];

export const NOT_LISTED = "it is not listed. The owner can add it to sandbox.network in bf.yaml.";

/** Gives a denial in words for the model, or nothing for a yes. */
export type AskAboutHost = (host: string, gone: AbortSignal) => Promise<string | undefined>;

export interface HostRules {
  network: string[];
  /** Without it, a host that is not listed is refused. */
  ask?: AskAboutHost;
}

/** Its message is for the model. */
export class HostRefused extends Failure {
  constructor(host: string, why: string) {
    super(`The sandbox refused ${host}: ${why}`);
  }
}

/** Comes before the name is looked up, since a lookup already tells the name to others. */
export async function requireHost({ network, ask }: HostRules, host: string, gone: AbortSignal): Promise<void> {
  if (network.some((entry) => matchesHost(entry, host))) return;
  if (host === "localhost" || isIP(host)) requireAddress(network, host, host === "localhost" ? "127.0.0.1" : host);
  if (!ask) throw new HostRefused(host, NOT_LISTED);
  const denial = await ask(host, gone);
  if (denial !== undefined) throw new HostRefused(host, denial);
}

/** The caller connects to these very addresses, so a name cannot lead elsewhere once it is checked. */
export async function addressesOf({ network }: HostRules, host: string) {
  const found = await lookup(host, { all: true });
  for (const { address } of found) requireAddress(network, host, address);
  return found;
}

function requireAddress(network: string[], host: string, address: string): void {
  const isListed = network.includes(host);
  if (isIn(THIS_MACHINE, address) && !(isListed && (host === "localhost" || isIP(host)))) {
    throw new HostRefused(host, "it leads to this machine, whose servers are out of reach.");
  }
  if (isIn([...PRIVATE, ...ownAddresses()], address) && !isListed) {
    throw new HostRefused(
      host,
      "it is on a private network. The owner can add it to sandbox.network by its full name.",
    );
  }
}

/** A server's may be public, and would lead past its firewall. */
function ownAddresses(): string[] {
  const all = Object.values(os.networkInterfaces()).flatMap((one) => one ?? []);
  return all.map(({ address, family }) => `${address}/${family === "IPv4" ? 32 : 128}`);
}

function isIn(ranges: string[], address: string): boolean {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/"))) {
    list.addSubnet(network, Number(bits), familyOf(network));
  }
  return list.check(address, familyOf(address));
}

const familyOf = (address: string) => (isIP(address) === 4 ? "ipv4" : "ipv6");

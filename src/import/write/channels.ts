import { withChannel } from "../../config/add-channel.ts";
import { everyone } from "../../config/people.ts";
import { findSecret } from "../../config/secrets.ts";
import { addToList, setKey } from "../../config/yaml-edit.ts";
import { Failure } from "../../system/failure.ts";
import { DEFAULT_ACCOUNT, type PlannedChannel, type Platform, TITLES } from "../plan.ts";
import type { Draft } from "./draft.ts";

export function addChannel(draft: Draft, channel: PlannedChannel, assistant: string): void {
  const { platform, account, token, owners } = channel;
  draft.add("channel", account === DEFAULT_ACCOUNT ? platform : `${platform} ${account}`, token, () => {
    const present = channelWithToken(draft, channel);
    const name = present ?? addNew(draft, channel, assistant);
    draft.warnings.add(
      `Two programs cannot poll one bot. Stop ${TITLES[draft.program]} and its service before bf watch runs, ` +
        "or messages will be lost or answered twice, and each job will run in both.",
    );
    warnOfOthers(draft, name, platform);
    if (present) return kept(draft, present, channel);
    return {
      detail: `the channel ${name}, answered by ${assistant}; its owner is ${owners.join(", ") || "not known"}`,
    };
  });
}

function kept(draft: Draft, name: string, { platform, allow, groups }: PlannedChannel) {
  const settings = draft.config.channels.get(name)?.[platform];
  const listed = [...(settings?.allow ?? []), ...(settings?.groups ?? [])];
  for (const id of [...allow, ...groups].filter((one) => !listed.includes(one))) {
    const reason = `the channel ${name} was here already, and stays as it is; add the id to its allow or groups`;
    draft.leftOut.push({ kind: "setting", name: `${platform} ${id}`, reason });
  }
  return { detail: `the channel ${name} has this bot already` };
}

function warnOfOthers({ config, warnings }: Draft, name: string, platform: Platform): void {
  const known = everyone(config).flatMap(({ ids }) => ids);
  const allowed = config.channels.get(name)?.[platform]?.allow ?? [];
  const others = allowed.map((id) => `${name}:${id}`).filter((id) => !known.includes(id));
  if (others.length === 0) return;
  warnings.add(
    `These people may write to the assistant, but are not owners: ${others.join(", ")}. If one of them is you, add it to owners in bf.yaml. ` +
      "Until bf.yaml lists people, all of them see the facts that it remembers about you.",
  );
}

function addNew(draft: Draft, channel: PlannedChannel, assistant: string): string {
  const { platform, token, owners, groups, apiUrl } = channel;
  if (channel.allow.length === 0) {
    throw new Failure(`it lets nobody in by id; run bf channel add ${platform}, and import again`);
  }
  if (apiUrl && (apiUrl.includes("@") || draft.withoutSecrets(apiUrl) !== apiUrl)) {
    throw new Failure("its server's address contains a secret, which must not go into bf.yaml");
  }
  const name = freeName(draft, channel);
  // Posts go to the first.
  const allow = [...new Set([...owners, ...channel.allow])];
  const settings = {
    token: variableOf(name),
    allow,
    ...(groups.length > 0 && { groups }),
    ...(apiUrl && { api_url: apiUrl }),
  };
  const text = setKey(draft.text, ["channels", name, platform], settings);
  draft.setText(
    // With no owner it only listens, since a post could go to the wrong person.
    owners.length > 0
      ? withChannel(text, { name, kind: platform, settings, owners, assistant, secrets: {} })
      : addToList(text, ["assistants", assistant, "inputs"], { channel: { name } }),
  );
  draft.secrets.set(variableOf(name), token);
  return name;
}

const variableOf = (name: string) => `${name}_token`.toUpperCase().replaceAll("-", "_");

function freeName(draft: Draft, { platform, account, token }: PlannedChannel): string {
  const suffix = account === DEFAULT_ACCOUNT ? "" : `-${account.toLowerCase().replace(/[^a-z0-9]+/g, "-")}`;
  for (let number = 1; ; number++) {
    const name = platform + suffix + (number === 1 ? "" : `-${number}`);
    const variable = variableOf(name);
    const isTaken = draft.config.channels.has(name) || draft.text.includes(variable);
    if (!isTaken && (findSecret(draft.brain, variable) ?? token) === token) return name;
  }
}

function channelWithToken(draft: Draft, { platform, token }: PlannedChannel): string | undefined {
  const holds = (variable?: string) =>
    variable && (draft.secrets.get(variable) ?? findSecret(draft.brain, variable)) === token;
  return [...draft.config.channels].find(([, settings]) => holds(settings[platform]?.token))?.[0];
}

/** The brain's channel for an account of the plan, or else the only one on that platform that is no other account's. */
export function channelFor(draft: Draft, planned: PlannedChannel[], platform: Platform, account?: string): string {
  const accounts = planned.filter((one) => one.platform === platform);
  const wanted = accounts.find((one) => one.account === (account ?? DEFAULT_ACCOUNT)) ?? (!account && accounts[0]);
  const taken = accounts.map((one) => channelWithToken(draft, one));
  const others = [...draft.config.channels].filter(([name, settings]) => settings[platform] && !taken.includes(name));
  const name = (wanted && channelWithToken(draft, wanted)) || (others.length === 1 && others[0]?.[0]);
  if (name) return name;
  throw new Failure(`its channel on ${platform} was not imported; run bf channel add ${platform}, and import again`);
}

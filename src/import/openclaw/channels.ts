import { join } from "node:path";
import { Failure } from "../../system/failure.ts";
import { idOf, idsOf } from "../ids.ts";
import { DEFAULT_ACCOUNT, PLATFORMS, type PlannedChannel, type Platform, platformOf } from "../plan.ts";
import { at, type Fields, fieldsOf, isOn, listOf, textOf } from "../values.ts";
import type { Tables } from "./database.ts";
import type { Source } from "./settings.ts";
import { tokenOf } from "./tokens.ts";

interface Account {
  platform: Platform;
  account: string;
  settings: Fields;
}

export function readChannels(source: Source, tables: Tables): PlannedChannel[] {
  const { home, settings } = source;
  for (const name of Object.keys(fieldsOf(settings.channels))) {
    if (platformOf(name) || name === "defaults") continue;
    home.leaveOut("channel", name, "only Telegram and Discord are carried over; see bf channel add");
  }
  return PLATFORMS.flatMap((platform) => accountsOf(source, platform)).flatMap((one) => {
    const name = one.account === DEFAULT_ACCOUNT ? one.platform : `${one.platform} ${one.account}`;
    return home.attempt("channel", name, () => channelOf(source, tables, one)) ?? [];
  });
}

/** The account through which an agent speaks where a job names none, whether or not its bot can be carried over. */
export function accountOfAgent(
  source: Source,
  platform: Platform,
  isAgent: (id?: string) => boolean,
): string | undefined {
  const own = accountsOf(source, platform).filter((one) => isAgent(boundAgent(source, one)));
  if (own.some(({ account }) => account === DEFAULT_ACCOUNT)) return undefined;
  return (own.find(({ settings }) => settings.enabled) ?? own[0])?.account;
}

/** An account has the channel's settings, but for its token. */
function accountsOf({ settings, variables }: Source, platform: Platform): Account[] {
  const channel = at(settings, "channels", platform);
  const { accounts, tokenFile, botToken, token, ...shared } = fieldsOf(channel);
  const named = fieldsOf(accounts);
  const hasToken = tokenFile ?? botToken ?? token ?? variables[`${platform.toUpperCase()}_BOT_TOKEN`];
  const hasDefault = hasToken || (channel !== undefined && Object.keys(named).length === 0);
  return Object.entries({ ...(hasDefault && { [DEFAULT_ACCOUNT]: {} }), ...named }).map(([account, given]) => {
    const own = fieldsOf(given);
    const inherits = account === DEFAULT_ACCOUNT && !(own.tokenFile ?? own.botToken ?? own.token);
    const enabled = isOn(shared.enabled) && isOn(own.enabled);
    return {
      platform,
      account,
      settings: { ...shared, ...(inherits && { tokenFile, botToken, token }), ...own, enabled },
    };
  });
}

function channelOf(source: Source, tables: Tables, one: Account): PlannedChannel {
  const { platform, account, settings } = one;
  const policy = settings.dmPolicy ?? at(settings, "dm", "policy");
  if (!settings.enabled) throw new Failure("is switched off");
  if (policy === "disabled" || !isOn(at(settings, "dm", "enabled"))) {
    throw new Failure(
      `has private messages switched off, and bf cannot work without them; run bf channel add ${platform}`,
    );
  }
  const token = tokenOf(source, platform, account, settings);
  const listed = listOf(settings.allowFrom ?? at(settings, "dm", "allowFrom"));
  const paired = pairedUsers(source, tables, one);
  const isPairingOff = policy === "allowlist" && listed.length > 0;
  for (const user of isPairingOff ? paired.filter((id) => !listed.some((other) => idOf(platform, other) === id)) : []) {
    source.home.leaveOut("setting", `${platform} user ${user}`, "was paired, but is not on the channel's allowlist");
  }
  const users = idsOf(source.home, platform, "user", [...listed, ...(isPairingOff ? [] : paired)]);
  const owners = ownersAmong(source, platform, users);
  const allow = [...new Set([...owners, ...users])];
  const [groups, agent] = [groupsOf(source, one), boundAgent(source, one)];
  return { platform, account, token, allow, owners, groups, agent, apiUrl: textOf(settings.apiRoot) };
}

function pairedUsers({ home }: Source, { paired }: Tables, { platform, account }: Account): unknown[] {
  const rows = paired.filter((row) => row.channel_key === platform && (row.account_id || DEFAULT_ACCOUNT) === account);
  if (rows.length > 0) return rows.map(({ entry }) => entry);
  const names = [`${platform}-${account}`, ...(account === DEFAULT_ACCOUNT ? [platform] : [])];
  return names.flatMap((name) =>
    listOf(at(home.json(join(home.path, `credentials/${name}-allowFrom.json`)), "allowFrom")),
  );
}

/** Where the settings name no owner, a channel's only user is one. */
function ownersAmong({ settings }: Source, platform: Platform, users: string[]): string[] {
  const named = listOf(at(settings, "commands", "ownerAllowFrom")).flatMap((entry) => textOf(entry) ?? []);
  if (named.length === 0) return users.length === 1 ? users : [];
  return named.flatMap((entry) => {
    const id = idOf(platform, entry);
    // A bare number does not say on which platform it is an id.
    return id && (/^(tg|telegram|discord):/i.test(entry) || users.includes(id)) ? [id] : [];
  });
}

function groupsOf({ home }: Source, { platform, settings }: Account): string[] {
  if (settings.groupPolicy === "disabled") return [];
  const open = (groups: unknown) =>
    Object.entries(fieldsOf(groups)).filter(([, one]) => isOn(at(one, "enabled")) && isOn(at(one, "allow")));
  const inGuilds = open(settings.guilds).flatMap(([guild, one]) => {
    const channels = open(at(one, "channels"));
    const reason = "bf answers in listed channels, and not in a whole server; add their ids to groups in bf.yaml";
    if (channels.length === 0) home.leaveOut("setting", `discord server ${guild}`, reason);
    return channels;
  });
  const names = [...open(settings.groups), ...inGuilds].map(([name]) => name);
  return idsOf(home, platform, "group", names);
}

function boundAgent({ home, settings }: Source, { platform, account }: Account): string | undefined {
  const bindings = listOf(settings.bindings).filter((one) => at(one, "match", "channel") === platform);
  const isNarrow = (one: unknown) => at(one, "match", "peer") ?? at(one, "match", "guildId");
  for (const one of bindings.filter(isNarrow)) {
    const name = `binding of ${textOf(at(one, "agentId"))} to a chat on ${platform}`;
    home.leaveOut("setting", name, "one assistant answers a whole channel; a chat program can choose among several");
  }
  const boundTo = (wanted: string) =>
    bindings.find((one) => !isNarrow(one) && (at(one, "match", "accountId") ?? DEFAULT_ACCOUNT) === wanted);
  return textOf(at(boundTo(account) ?? boundTo("*"), "agentId"))?.toLowerCase();
}

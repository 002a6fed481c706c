import { kindOf, type ProviderKind, type ProviderSettings, secretNames, verbsOf } from "../config/providers.ts";
import type { ChannelSettings } from "../config/schema.ts";
import { findSecret, requireSecret } from "../config/secrets.ts";
import { describe, Failure } from "../system/failure.ts";
import { sha256 } from "../system/ids.ts";
import { SECOND } from "../system/time.ts";
import { withTimeout } from "../system/timeout.ts";
import { type Channel, type Place, type Provider, type SendResult, StreamPause } from "./channel.ts";
import { scriptChannel } from "./script/channel.ts";

const SEND_TIMEOUT = 300;

const loaders: { [Kind in ProviderKind]: () => Promise<Provider<ProviderSettings[Kind]>> } = {
  slack: async () => (await import("./slack/provider.ts")).slack,
  desktop: async () => (await import("./desktop.ts")).desktop,
  ntfy: async () => (await import("./ntfy.ts")).ntfy,
  telegram: async () => (await import("./telegram/provider.ts")).telegram,
  email: async () => (await import("./email/provider.ts")).email,
};

export function openChannel(place: Place, settings: ChannelSettings): Channel {
  const kind = kindOf(settings);
  return kind ? builtInChannel(place, kind, settings) : scriptChannel(place, settings);
}

function builtInChannel<Kind extends ProviderKind>(place: Place, kind: Kind, all: Partial<ProviderSettings>): Channel {
  const settings = all[kind] as ProviderSettings[Kind];
  const secrets = secretNames([all]);
  const clear = (text: string) =>
    secrets.reduce((rest, name) => rest.replaceAll(findSecret(place.brain, name) ?? name, name), text);

  async function load(): Promise<Provider<ProviderSettings[Kind]>> {
    for (const name of secrets) requireSecret(place.brain, name);
    return loaders[kind]();
  }

  const deliver: NonNullable<Channel["send"]>["deliver"] = async (sending, signal) => {
    const failing =
      (kind: "waiting" | "doubtful") =>
      (error: unknown): SendResult => ({ failure: { kind, error: describe(error) } });
    const bounded = withTimeout(signal, SEND_TIMEOUT * SECOND);
    const result = await load().then(
      (provider) => provider.send(place, settings, sending, bounded).catch(failing("doubtful")),
      failing("waiting"),
    );
    return result.receipt ? result : { failure: { ...result.failure, error: clear(result.failure.error) } };
  };

  const stream: Channel["stream"] = async (inbox, signal) => {
    try {
      await (await load()).stream?.(place, settings, inbox, signal);
    } catch (error) {
      const message = clear(describe(error));
      throw error instanceof StreamPause ? new StreamPause(message, error.ms) : new Failure(message);
    }
  };

  return {
    send: { idempotent: false, timeout: SEND_TIMEOUT, deliver },
    stream: verbsOf(kind).includes("stream") ? stream : undefined,
    typing: (conversation, signal) =>
      load()
        .then((provider) => provider.typing?.(place, settings, conversation, signal))
        .catch(() => {}),
    saysWhenConnected: true,
  };
}

/** A fingerprint of where a channel's sends go. Limits and senders are not part of it, so editing them blocks no work. */
export function routeOf(settings: ChannelSettings | undefined): string {
  const kind = settings && kindOf(settings);
  const {
    allow: _allow,
    groups: _groups,
    authserv_id: _server,
    ...destination
  }: Record<string, unknown> = (kind && settings[kind]) ?? {};
  const route = kind ? [kind, destination] : settings?.send?.command;
  return route ? sha256(JSON.stringify(route)).slice(0, 16) : "";
}

/** Changes when a channel's stream must start over, which a mended secret calls for too. */
export function streamSettingsOf({ brain }: Pick<Place, "brain">, settings: ChannelSettings | undefined): string {
  const kind = settings && kindOf(settings);
  if (!kind) return JSON.stringify(settings?.stream);
  return JSON.stringify([settings[kind], secretNames([settings]).map((name) => findSecret(brain, name))]);
}

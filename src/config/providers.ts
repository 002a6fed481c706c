import * as z from "zod";
import { block } from "./fields.ts";

// The settings of the built-in channels.

const secret = z
  .string()
  .regex(/^[A-Z_][A-Z0-9_]{0,63}$/, "must name a variable, such as BOT_TOKEN; the secret itself never goes in bf.yaml")
  .describe("The name of a variable, in the environment or in the state folder's secrets.env.");

const id = z.union([z.int(), z.string().min(1)], "must be an id").transform(String);
const allow = z.array(id).min(1).describe("The senders who are answered. Nobody else is.");
const groups = z
  .array(id)
  .default([])
  .describe("The groups in which an allowed sender's mention or reply is answered.");
const destination = id.optional().describe("Where posts go.");
const address = z.url({ protocol: /^https?$/, error: "must be an http or https address" });
const apiUrl = address.optional().describe("A self-hosted server.");

const areNumbers = (ids: string[]) => ids.every((one) => /^-?\d+$/.test(one));
const NUMBERS = "must list numeric ids, not names; bf channel add telegram finds yours";

const mailServer = block({
  host: z.string().min(1),
  port: z.int().min(1).max(65_535).optional(),
  tls: z.enum(["implicit", "starttls", "none"]).optional(),
}).refine(({ host, tls }) => tls !== "none" || /^(localhost|127(\.\d+){3}|::1)$/.test(host), {
  path: ["tls"],
  error: "none would send the password in the clear, so it is only for loopback; use implicit or starttls",
});
const mailAddress = z
  .string()
  .regex(/^[^\s\p{Cc}@<>(),;:"]+@[^\s\p{Cc}@<>(),;:"]+$/u, "must be a bare address, such as me@example.org")
  .toLowerCase();

export const providers = {
  telegram: block({
    token: secret,
    allow: allow.refine(areNumbers, NUMBERS),
    groups: groups.refine(areNumbers, NUMBERS),
    default: destination,
    api_url: apiUrl,
  }),
  slack: block({ app_token: secret, bot_token: secret, allow, groups, default: destination, api_url: apiUrl }),
  email: block({
    address: mailAddress,
    user: z.string().min(1).optional(),
    password: secret,
    imap: mailServer,
    smtp: mailServer,
    authserv_id: z
      .string()
      .min(1)
      .toLowerCase()
      .describe("Your mail server's name in its Authentication-Results headers."),
    allow: z.array(mailAddress).min(1).describe("The senders who are answered. Nobody else is."),
    default: mailAddress.optional().describe("Where posts go, if not to the first of allow."),
  }),
  ntfy: block({
    topic: z.string().regex(/^[\w-]{1,64}$/, "must be letters, digits, - or _"),
    token: secret.optional(),
    api_url: apiUrl,
  }),
  desktop: block({ title: z.string().min(1).optional() }),
};

export type ProviderKind = keyof typeof providers;
export type ProviderSettings = { [Kind in ProviderKind]: z.output<(typeof providers)[Kind]> };

export const PROVIDER_KINDS = Object.keys(providers) as ProviderKind[];
const LISTENING: ProviderKind[] = ["telegram", "slack", "email"];
const SECRET_KEYS = ["token", "app_token", "bot_token", "password"];

export function kindOf(channel: Partial<ProviderSettings>): ProviderKind | undefined {
  return PROVIDER_KINDS.find((kind) => channel[kind]);
}

export function verbsOf(kind: ProviderKind): string[] {
  return LISTENING.includes(kind) ? ["send", "stream"] : ["send"];
}

/** The variables that hold these channels' secrets. */
export function secretNames(channels: Iterable<Partial<ProviderSettings>>): string[] {
  const settings = [...channels].flatMap((channel) =>
    PROVIDER_KINDS.flatMap((kind) => Object.entries(channel[kind] ?? {})),
  );
  return settings.filter(([key]) => SECRET_KEYS.includes(key)).map(([, name]) => String(name));
}

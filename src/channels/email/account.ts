import type { ProviderSettings } from "../../config/providers.ts";
import { requireSecret } from "../../config/secrets.ts";
import { Failure } from "../../system/failure.ts";
import { MINUTE } from "../../system/time.ts";
import type { ProviderContext } from "../channel.ts";

export type Settings = ProviderSettings["email"];
export type Context = ProviderContext<Settings>;

/** What it takes to log in to one server. */
export interface Login {
  host: string;
  port: number;
  tls: "implicit" | "starttls" | "none";
  user: string;
  pass: string;
}

/** Servers lock an account that keeps failing to log in. */
export const AFTER_WRONG_PASSWORD = 10 * MINUTE;

/** Leaves out the server's own words, which may repeat what it was sent. */
export class WrongPassword extends Failure {
  constructor({ host, user }: Login) {
    super(`${host} refused the password of ${user}; check it, or make an app password if the provider wants one`);
  }
}

const PORTS = {
  imap: { implicit: 993, starttls: 143, none: 143 },
  smtp: { implicit: 465, starttls: 587, none: 25 },
};
const STARTTLS_PORTS = [25, 143, 587];

export function loginTo(
  protocol: "imap" | "smtp",
  account: Pick<Settings, "address" | "user" | "imap" | "smtp">,
  pass: string,
): Login {
  const { host, port, tls = STARTTLS_PORTS.includes(port ?? 0) ? "starttls" : "implicit" } = account[protocol];
  return { host, port: port ?? PORTS[protocol][tls], tls, user: account.user ?? account.address, pass };
}

export function passwordOf({ brain, settings }: Context): string {
  return requireSecret(brain, settings.password);
}

export function domainOf(address: string): string {
  return address.slice(address.lastIndexOf("@") + 1);
}

import * as z from "zod";
import { block } from "./fields.ts";
import { secret } from "./providers.ts";

/** Whether an entry of `urls` names a secret that holds the address. */
export function namesSecret(entry: string): boolean {
  return secret.safeParse(entry).success;
}

const entry = z
  .string()
  .refine((text) => namesSecret(text) || /^https?:$/.test(URL.parse(text)?.protocol ?? ""), {
    error: "must start with https:// or http://, or name a variable that contains the address, such as NEWS_URL",
  })
  .refine((text) => !URL.parse(text)?.username && !URL.parse(text)?.password, {
    error: "contains a login; put the address in secrets.env, and name its variable here",
  });

export const feedSettings = block({
  urls: z.array(entry).min(1).max(200).describe("The feeds' addresses, or variables that contain them."),
}).describe("Collects the items of RSS, Atom and JSON feeds.");

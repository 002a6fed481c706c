import type * as z from "zod";
import { Failure } from "../system/failure.ts";
import { block } from "./fields.ts";
import { secret } from "./providers.ts";

/** A key is not stretched, so it must be too long to guess. */
const SHORTEST_KEY = 32;

export const engine = block({
  url: secret.describe("The variable that contains its address, such as redis://:PASSWORD@HOST:6379."),
  key: secret.describe("The variable that contains the key which the brain and its workers share."),
}).describe("The Redis or Valkey through which turns reach workers on other machines.");

export type EngineSettings = z.output<typeof engine>;

/** The values of the two secrets. */
export interface EngineAccess {
  url: string;
  key: string;
}

export const NO_ENGINE = "runs_on needs an engine; add engine: { url: BF_ENGINE_URL, key: BF_ENGINE_KEY } to bf.yaml";

/** Throws a Failure when either is missing or cannot be right. */
export function engineAccess(names: EngineSettings, requireSecret: (name: string) => string): EngineAccess {
  const [url, key] = [requireSecret(names.url), requireSecret(names.key)];
  if (!isAddress(url)) {
    const remedy = "write it as redis://:PASSWORD@HOST:6379, with the password percent-encoded";
    throw new Failure({ cause: `${names.url} is not an address`, remedy });
  }
  if (key.length < SHORTEST_KEY) {
    const cause = `${names.key} has fewer than ${SHORTEST_KEY} characters`;
    throw new Failure({ cause, remedy: "make one with openssl rand -hex 32" });
  }
  return { url, key };
}

/** A `/`, `#` or `%` in a password would make another address of it. */
function isAddress(text: string): boolean {
  const { protocol = "", hostname = "", pathname = "", hash = "" } = URL.parse(text) ?? {};
  const isWhole = hostname !== "" && hash === "" && /^(\/\d*)?$/.test(pathname);
  return /^rediss?:$/.test(protocol) && isWhole && !/%(?![\da-f]{2})/i.test(text);
}

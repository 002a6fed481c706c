import type { HarnessChoice } from "../harness-list.ts";
import type { GlobalOptions } from "../output.ts";

export type PhoneKind = "telegram" | "slack" | "discord" | "email";

/** The flags of `bf init`. One that is undefined leaves its question to be asked. */
export interface InitOptions extends GlobalOptions {
  name?: string;
  harness?: HarnessChoice;
  sandbox?: boolean;
  timezone?: string;
  channel?: PhoneKind | false;
  apiUrl?: string;
  hello?: boolean;
  service?: boolean;
  yes?: boolean;
}

import type { Provider } from "../channel.ts";
import type { Settings } from "./account.ts";
import { stream } from "./receive.ts";
import { send } from "./send.ts";

export const email: Provider<Settings> = { send, stream };

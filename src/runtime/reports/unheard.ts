import { wrongMachine } from "../../config/machine.ts";
import type { Config } from "../../config/schema.ts";
import { missingSecrets } from "../../config/secrets.ts";
import { activeWebhooks } from "../../config/webhooks.ts";
import { listReminders } from "../../queue/reminders.ts";
import { isSuspended, pidOf } from "../../system/process-identity.ts";
import { HOUR, localMinute } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { subscriptions } from "../jobs/subscriptions.ts";
import { isStale, type WatchStatus } from "./watch-status.ts";

const START_IT = "start bf watch, or run bf service install";
const START_FOR_ALL = "start it again without --assistant, --sensor or --routine";

/** Why a person who writes to the assistant, or waits for it, would hear nothing. */
export function* reasonsUnheard(
  runtime: Needs<"brain" | "store" | "clock">,
  config: Config,
  watch?: WatchStatus,
): Generator<string> {
  // Another machine does the listening.
  if (wrongMachine(config)) return;
  const streamed = new Set(subscriptions(config, "stream").map(({ channel }) => channel));
  if (watch) {
    yield* watchFaults(watch, [...streamed]);
    return;
  }
  for (const channel of streamed)
    yield `nothing listens on channel ${channel}, since bf watch is not running; ${START_IT}`;
  for (const name of activeWebhooks(config).keys())
    yield `nothing listens for webhook ${name}, since bf watch is not running; ${START_IT}`;
  // A running watch may have them in its own environment, and says so itself when it has not.
  for (const { path, message } of missingSecrets(() => runtime.brain, config)) {
    if (path[0] === "channels") yield `channel ${String(path[1])}: ${message}`;
    if (path[0] === "webhooks") yield `webhook ${String(path[1])}: ${message}`;
  }
  const [overdue] = listReminders(runtime.store, runtime.clock.now() - HOUR);
  if (overdue) yield `a reminder was due at ${localMinute(overdue.due)}, but nothing ran to send it; ${START_IT}`;
}

function* watchFaults(watch: WatchStatus, streamed: string[]): Generator<string> {
  const pid = pidOf(watch.owner);
  if (isSuspended(watch.owner)) yield `bf watch is suspended; resume it with kill -CONT ${pid}`;
  else if (isStale(watch)) yield `bf watch has stopped responding; end it with kill ${pid}, and start it again`;
  for (const channel of streamed.filter((name) => watch.leftOut?.includes(name))) {
    yield `nothing listens on channel ${channel}, since bf watch was started for other work; ${START_FOR_ALL}`;
  }
  for (const name of watch.webhooks?.leftOut ?? []) {
    yield `nothing listens for webhook ${name}, since bf watch was started for other work; ${START_FOR_ALL}`;
  }
}

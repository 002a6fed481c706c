import type { Receipt } from "../queue/message.ts";
import type { AttemptFailure } from "../queue/states.ts";

/** What an agent is doing. */
export interface Activity {
  /** Our own words, such as "Running". */
  action: string;
  /** The model's, such as "npm test", which must be shown without markup. */
  subject?: string;
}

/** A provider's calls for a message that shows an activity while it lasts. A failure is given, not thrown. */
export interface ActivityMessages {
  /** Without a sound, where the provider allows. */
  post(
    conversation: string,
    activity: Activity,
    signal: AbortSignal,
  ): Promise<{ receipt?: Receipt; failure?: AttemptFailure }>;
  edit(message: Receipt, activity: Activity, signal: AbortSignal): Promise<AttemptFailure | undefined>;
  remove(message: Receipt, signal: AbortSignal): Promise<AttemptFailure | undefined>;
}

export function activityText({ action, subject }: Activity): string {
  return subject ? `${action} ${subject}` : action;
}

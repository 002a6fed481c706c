import * as z from "zod";
import { namesSecret } from "../../config/feed-sensor.ts";
import type { KindSettings } from "../../config/sensor-kinds.ts";
import { type BrainRecord, serializeRecord } from "../../records/store.ts";
import { describe, Failure } from "../../system/failure.ts";
import { MIB, plural } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import type { Collected, SensorRun, SensorSetup } from "../sensor.ts";
import { entriesOf, PRIVATE, urlsOf } from "./addresses.ts";
import { fetchFeed, version } from "./fetch.ts";
import { readFeed } from "./parse.ts";
import { MOST_ITEMS, recordsOf } from "./records.ts";

type Run = SensorRun<KindSettings["feed"]>;

const AT_ONCE = 8;
const MAX_FEED_BYTES = 16 * MIB;
const LONGEST_WAIT = 30 * SECOND;

/** By each feed's entry in `urls`: what was last stored of it. */
const lastRun = z.record(z.string(), z.object({ version, items: z.number() }));

interface Gathered {
  records: BrainRecord[];
  bytes: number;
  state: z.infer<typeof lastRun>;
}

/** Takes all that the feeds list, whatever the window, since an item may appear long after its date. */
export async function collect(run: Run): Promise<Collected> {
  const entries = [...new Set(run.settings.urls)];
  const gathered: Gathered = { records: [], bytes: 0, state: lastRun.safeParse(run.state).data ?? {} };
  const failures = new Map<string, string>();
  const queue = entries.values();
  async function work() {
    for (const entry of queue)
      await gather(run, entry, gathered).catch((error) => failures.set(entry, describe(error)));
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const { records, state } = gathered;
  const warnings = entries.flatMap((entry) => {
    const trouble = failures.get(entry) ?? overLimit(state[entry]?.items);
    return trouble ? `feed ${entry}: ${trouble}` : [];
  });
  if (failures.size < entries.length) return { records, warnings, state };
  throw new Failure(entries.length > 1 ? `all ${entries.length} feeds failed, such as ${warnings[0]}` : warnings[0]);
}

/** Adds all of a feed, or nothing. */
async function gather(run: Run, entry: string, gathered: Gathered): Promise<void> {
  const isSecret = namesSecret(entry);
  const last = gathered.state[entry];
  const { version, changed } = await fetchFeed(isSecret ? run.secret(entry) : entry, last?.version, limitsOf(run));
  if (!changed) {
    gathered.state[entry] = { version, items: last?.items ?? 0 };
    return;
  }
  const feed = readFeed(changed.text);
  // A relative link would carry a token in the path or the query into its record.
  const records = recordsOf(feed, { key: entry, base: isSecret ? new URL(changed.url).origin : changed.url });
  const bytes = records.reduce((sum, record) => sum + Buffer.byteLength(serializeRecord(record)), gathered.bytes);
  if (bytes > run.maxBytes) throw new Failure("its items do not fit in this run; if that lasts, raise max_bytes");
  gathered.bytes = bytes;
  gathered.records.push(...records);
  gathered.state[entry] = { version, items: feed.items.length };
}

/** Each feed has its share of the run's time, so that slow ones cannot use up that of the others. */
function limitsOf({ settings, timeout, maxBytes }: Run) {
  const share = (0.8 * timeout) / Math.ceil(settings.urls.length / AT_ONCE);
  return { maxBytes: Math.min(maxBytes, MAX_FEED_BYTES), timeout: Math.min(Math.round(share), LONGEST_WAIT) };
}

function overLimit(items = 0): string | undefined {
  return items > MOST_ITEMS ? `only its newest ${plural(MOST_ITEMS, "item")} are read` : undefined;
}

export const setup: SensorSetup = {
  summary: "the items of RSS, Atom and JSON feeds",
  guide: `Collects the items of news feeds, blogs and podcasts. For an address that contains a token, write the word ${PRIVATE}: it is then asked for unseen, and kept in secrets.env.`,
  questions: [
    { key: "urls", label: "the list of feed addresses (spaces between)" },
    {
      key: "private_url",
      label: "the private address",
      secret: true,
      skip: (earlier) => !entriesOf(earlier).includes(PRIVATE),
    },
  ],
  refresh: "1h",
  settings: (answers, store) => ({ urls: urlsOf(answers, store) }),
};

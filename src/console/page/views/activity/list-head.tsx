import type { ActivityAssistants } from "../../../routes/activity.ts";
import { changed, go, type PageAddress } from "../../address.ts";
import { Bar } from "../../components/page.tsx";
import { SearchBox } from "../../components/search-box.tsx";
import { refresh, useReply } from "../../data/replies.ts";
import { request } from "../../data/request.ts";

const STATES = { "needs-you": "Needs you", "under-way": "Under way", done: "Done", cancelled: "Cancelled" };
const KINDS = {
  message: "Messages received",
  schedule: "Schedules",
  webhook: "Webhooks",
  wake: "Later runs",
  task: "Tasks",
  manual: "Runs by hand",
  call: "Calls from programs",
  send: "Messages sent",
};

/** Watch reads all jobs for its first search, and can do so while the words are typed. */
const prepareSearch = () => void request("activity?q=a").catch(() => {});

export function ListHead({ address }: { address: PageAddress }) {
  const words = address.query.get("q") ?? "";
  const { assistants = [] } = useReply<ActivityAssistants>("activity-assistants").data ?? {};
  const search = (typed: string) => (typed === words ? void refresh() : go(changed(address, { q: typed || null })));
  const names = Object.fromEntries(assistants.map((name) => [name, name]));
  return (
    <>
      <Bar title="Activity" />
      <SearchBox label="Search runs and messages" words={words} onSearch={search} onFocus={prepareSearch} />
      <div class="actions filters">
        <Filter address={address} name="state" label="State" options={STATES} />
        <Filter address={address} name="assistant" label="Assistant" options={names} />
        <Filter address={address} name="kind" label="Kind" options={KINDS} />
      </div>
    </>
  );
}

interface FilterProps {
  address: PageAddress;
  name: string;
  label: string;
  options: Record<string, string>;
}

function Filter({ address, name, label, options }: FilterProps) {
  const chosen = address.query.get(name) ?? "";
  // A bookmark may name an assistant that has no job any more.
  const offered = chosen === "" || Object.hasOwn(options, chosen) ? options : { ...options, [chosen]: chosen };
  return (
    <select
      aria-label={label}
      class={chosen ? "chosen" : undefined}
      value={chosen}
      onChange={({ currentTarget }) => go(changed(address, { [name]: currentTarget.value || null }))}
    >
      <option value="">{chosen ? `Any ${label.toLowerCase()}` : label}</option>
      {Object.entries(offered).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

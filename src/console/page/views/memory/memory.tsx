import type { Memory } from "../../../routes/memory.ts";
import type { PageAddress } from "../../address.ts";
import { Bar } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo } from "../../urls.ts";
import { FactsTab } from "./facts.tsx";
import { GrantsTab } from "./grants.tsx";
import { RulesTab } from "./rules.tsx";

const TABS = [
  { name: "facts", label: "Facts" },
  { name: "rules", label: "Rules" },
  { name: "grants", label: "Grants" },
];

export function MemoryView({ address }: { address: PageAddress }) {
  const reply = useReply<Memory>("memory");
  const tab = tabOf(address);
  const tabs = TABS.map(({ name, label }) => ({
    label,
    href: linkTo("memory", { tab: name }),
    isCurrent: name === tab,
  }));
  return (
    <div class="memory">
      <Bar title="Memory">
        <Tabs label="Kinds of memory" tabs={tabs} />
      </Bar>
      <Await reply={reply}>
        {(memory) => (
          <>
            {tab === "facts" && <FactsTab address={address} memory={memory} />}
            {tab === "rules" && <RulesTab chosen={address.query.get("id")} learns={memory.learns} />}
            {tab === "grants" && <GrantsTab />}
          </>
        )}
      </Await>
    </div>
  );
}

/** A bookmark of a rule from 0.1.0 has an id and no tab. */
function tabOf({ query }: PageAddress): string {
  return TABS.find(({ name }) => name === query.get("tab"))?.name ?? (query.has("id") ? "rules" : "facts");
}

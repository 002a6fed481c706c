import type { Plans } from "../../../routes/agenda.ts";
import { changed, type PageAddress } from "../../address.ts";
import { Bar, Page } from "../../components/page.tsx";
import { Split } from "../../components/split.tsx";
import { Await } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { linkTo } from "../../urls.ts";
import { Coming } from "./coming.tsx";
import { PlanPane } from "./plan-pane.tsx";
import { usePolled } from "./polled.ts";
import { Programs } from "./programs.tsx";
import { Schedules } from "./schedules.tsx";
import { SpendingGlance, SpendingPage } from "./spending.tsx";
import { Workers } from "./workers.tsx";
import { Zone } from "./zone.tsx";

const TABS = [
  { label: "Coming", tab: null },
  { label: "Schedules", tab: "schedules" },
  { label: "Spending", tab: "spending" },
  { label: "Programs", tab: "programs" },
];

export function AgendaView({ address }: { address: PageAddress }) {
  const plans = usePolled<Plans>("agenda/plans", 60);
  const current = TABS.find(({ tab }) => tab === address.query.get("tab"))?.tab ?? null;
  const tabs = TABS.map(({ label, tab }) => ({ label, href: linkTo("agenda", { tab }), isCurrent: tab === current }));
  return (
    <div class="agenda">
      <div class="agenda-head">
        <Bar title="Agenda" about={plans.data && <Zone {...plans.data} />} />
        <Tabs label="Parts of the agenda" tabs={tabs} />
      </div>
      {current === "spending" && <SpendingPage />}
      {current === "programs" && (
        <Page name="agenda programs">
          <Programs />
          <Workers />
        </Page>
      )}
      {(current === null || current === "schedules") && (
        <Await reply={plans}>{(data) => <PlansSplit address={address} data={data} tab={current} />}</Await>
      )}
    </div>
  );
}

function PlansSplit({ address, data, tab }: { address: PageAddress; data: Plans; tab: string | null }) {
  const chosen = address.query.get("id");
  const back = changed(address, { id: null });
  const List = tab === null ? Coming : Schedules;
  return (
    <Split head={null} list={<List address={address} data={data} />} listName={back} chosen={chosen}>
      {chosen === null ? (
        <SpendingGlance />
      ) : (
        <PlanPane plan={data.plans.find(({ path }) => path === chosen)} zone={data.zone} back={back} />
      )}
    </Split>
  );
}

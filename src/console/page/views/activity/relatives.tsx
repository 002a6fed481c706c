import type { JobDetail } from "../../../activity/detail.ts";
import type { ActivityRow } from "../../../activity/rows.ts";
import type { Activity } from "../../../routes/activity.ts";
import type { PageAddress } from "../../address.ts";
import type { Children } from "../../components/children.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Section } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { usePages } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";
import { ItemRows } from "./item-rows.tsx";

type Props = { address: PageAddress };

/** The sends and the other jobs that belong to a job. */
export function Relatives({ job, address }: Props & { job: JobDetail }) {
  const { sends, parent, leader, followers, hasChildren, summary } = job;
  return (
    <>
      <Related title="What was sent" rows={sends} address={address} />
      <Related title="Started by" rows={parent ? [parent] : []} address={address} />
      <Related title="Answered together with" rows={leader ? [leader] : []} address={address} />
      <Related title="Later messages that joined it" rows={followers} address={address} />
      {hasChildren && <StartedRuns parent={summary.id} address={address} />}
    </>
  );
}

function StartedRuns({ parent, address }: Props & { parent: string }) {
  const list = usePages<Activity>(withQuery("activity", { parent }));
  return (
    <Await reply={list}>
      {(pages) => (
        <Related title="Runs that it started" rows={pages.flatMap(({ rows }) => rows)} address={address}>
          <ShowMore list={list} label="Show earlier runs" />
        </Related>
      )}
    </Await>
  );
}

export function Related({ title, rows, address, children }: Props & Children & { title: string; rows: ActivityRow[] }) {
  if (rows.length === 0) return null;
  return (
    <Section title={title} level={3}>
      <div class="related">
        <ItemRows rows={rows} address={address} showsDone />
      </div>
      {children}
    </Section>
  );
}

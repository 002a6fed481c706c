import { MessageCircle } from "lucide-preact";
import type { ActivityItem } from "../../../routes/activity.ts";
import { changed, type PageAddress } from "../../address.ts";
import { Bar, Page } from "../../components/page.tsx";
import { RunBadge, SendBadge } from "../../components/state-badge.tsx";
import { Await } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo } from "../../urls.ts";
import { JobPage } from "./job-page.tsx";
import { SendPage } from "./send-page.tsx";

export function ItemDetail({ id, address }: { id: string; address: PageAddress }) {
  const reply = useReply<ActivityItem>(`activity/${encodeURIComponent(id)}`);
  const item = reply.data;
  return (
    <>
      <Bar
        title={<bdi>{item?.title ?? "Activity"}</bdi>}
        about={item && <About item={item} />}
        back={changed(address, { id: null })}
      >
        {item?.chat && (
          <a class="button to-chat" href={linkTo("chats", item.chat)}>
            <MessageCircle /> <span>Open its chat</span>
          </a>
        )}
      </Bar>
      <Await reply={reply}>
        {(found) => (
          <Page name={`activity ${id}`}>
            {found.type === "job" ? (
              <JobPage job={found} address={address} />
            ) : (
              <SendPage send={found} address={address} />
            )}
          </Page>
        )}
      </Await>
    </>
  );
}

function About({ item }: { item: ActivityItem }) {
  return (
    <>
      {item.type === "job" ? (
        <RunBadge state={item.summary.waits_for === undefined ? item.summary.state : "asking"} />
      ) : (
        <SendBadge state={item.summary.state} />
      )}
      <span>{item.origin}</span>
    </>
  );
}

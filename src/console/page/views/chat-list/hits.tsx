import { SearchX } from "lucide-preact";
import type { ChatSearch } from "../../../routes/chat-list.ts";
import type { PageAddress } from "../../address.ts";
import { Marked } from "../../components/marked.tsx";
import { ShowMore } from "../../components/more-button.tsx";
import { Row } from "../../components/row.tsx";
import { Await, Empty } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { usePages } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";
import { matchesFound } from "../../words.ts";
import { ChatOrigin, linkToChat } from "./chat-row.tsx";

/** The messages of all chats that hold the words. */
export function Hits({ address, words }: { address: PageAddress; words: string }) {
  const list = usePages<ChatSearch>(withQuery("chats/search", { q: words }), { isLive: false });
  const hits = list.data?.flatMap((page) => page.hits) ?? [];
  return (
    <>
      <p class={hits.length > 0 ? "label" : "unseen"} role="status">
        {list.data && matchesFound(hits.length, list.hasMore)}
      </p>
      <Await reply={list}>
        {() => (
          <>
            {hits.length === 0 && (
              <Empty icon={SearchX} title="No message has these words">
                Every chat was searched. Try fewer words, or only how a word starts.
              </Empty>
            )}
            <ul class="rows">
              {hits.map((hit) => (
                <Hit key={hit.at ?? `${hit.channel} ${hit.chat}`} address={address} hit={hit} />
              ))}
            </ul>
            <ShowMore list={list} label="Show older matches" />
          </>
        )}
      </Await>
    </>
  );
}

function Hit({ address, hit }: { address: PageAddress; hit: ChatSearch["hits"][number] }) {
  return (
    <Row
      {...linkToChat(address, hit, hit.at)}
      title={<bdi>{hit.title}</bdi>}
      aside={<Time at={hit.time} isBrief />}
      excerpt={<Marked stretches={hit.excerpt} />}
    >
      <ChatOrigin chat={hit} />
    </Row>
  );
}

import { Bot, MessageCircle, SquarePen } from "lucide-preact";
import type { ChatList as Reply } from "../../../routes/chat-list.ts";
import { changed, go, type PageAddress } from "../../address.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Bar } from "../../components/page.tsx";
import { SearchBox } from "../../components/search-box.tsx";
import { Await, Empty } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { usePages } from "../../data/replies.ts";
import { request } from "../../data/request.ts";
import { sharedValue } from "../../data/shared-value.ts";
import { linkTo, withQuery } from "../../urls.ts";
import { ChatRow } from "./chat-row.tsx";
import { Hits } from "./hits.tsx";

type Props = { address: PageAddress };

/** Counted, so that a search for the same words is made again. */
const searches = sharedValue(0);

/** Stands for what the list shows, whose place is kept. */
export const listNameOf = ({ query }: PageAddress) => linkTo("chats", { q: query.get("q"), kind: query.get("kind") });

const showsBackground = ({ query }: PageAddress) => query.get("kind") === "background";

/** Watch reads all chats for its first search, and can do so while the words are typed. */
const prepareSearch = () => void request("chats/search?q=").catch(() => {});

export function ChatListHead({ address }: Props) {
  const words = address.query.get("q") ?? "";
  function search(typed: string): void {
    if (typed === words) searches.set(searches.get() + 1);
    else go(changed(address, { q: typed || null }));
  }
  const tabs = [
    { label: "With people", href: changed(address, { kind: null }), isCurrent: !showsBackground(address) },
    { label: "Background", href: changed(address, { kind: "background" }), isCurrent: showsBackground(address) },
  ];
  return (
    <>
      <Bar title="Chats">
        <a class="button" href={linkTo("chats", { new: "" })}>
          <SquarePen /> New chat
        </a>
      </Bar>
      <SearchBox label="Search all chats" words={words} onSearch={search} onFocus={prepareSearch} />
      {words === "" && <Tabs label="Kinds of chat" tabs={tabs} />}
    </>
  );
}

export function ChatList({ address }: Props) {
  const words = address.query.get("q");
  const search = searches.use();
  return words ? <Hits key={search} address={address} words={words} /> : <Chats address={address} />;
}

function Chats({ address }: Props) {
  const isBackground = showsBackground(address);
  const list = usePages<Reply>(withQuery("chats", { kind: isBackground ? "background" : "people" }));
  return (
    <Await reply={list}>
      {(pages) => (
        <>
          {pages[0]?.chats.length === 0 && <NoChats isBackground={isBackground} />}
          <ul class="rows chat-rows">
            {pages.flatMap(({ chats }) =>
              chats.map((chat) => <ChatRow key={`${chat.channel} ${chat.chat}`} address={address} chat={chat} />),
            )}
          </ul>
          <ShowMore list={list} label="Show older chats" />
        </>
      )}
    </Await>
  );
}

function NoChats({ isBackground }: { isBackground: boolean }) {
  return isBackground ? (
    <Empty icon={Bot} title="Nothing in the background">
      What programs and sub-agents are asked appears here.
    </Empty>
  ) : (
    <Empty icon={MessageCircle} title="No chat yet">
      What you write here, at the terminal or on any channel appears in this list.
    </Empty>
  );
}

import { useState } from "preact/hooks";
import { changed, go, type PageAddress, replaceAddress } from "../../address.ts";
import { Split } from "../../components/split.tsx";
import { randomHex } from "../../random.ts";
import { linkTo } from "../../urls.ts";
import { ChatList, ChatListHead, listNameOf } from "../chat-list/chat-list.tsx";
import { Chat } from "./chat.tsx";
import { LOCAL } from "./place.ts";

const newChatId = () => randomHex(12);

export function ChatsView({ address }: { address: PageAddress }) {
  const { query } = address;
  // A new chat has its id from the start, so that it stays the same chat on the page once it is written in.
  const [unusedId, setUnusedId] = useState(newChatId);
  const isNew = !query.has("chat");
  const place = { channel: query.get("channel") ?? LOCAL, conversation: query.get("chat") ?? unusedId };
  const at = query.get("at");

  function begin(): void {
    const href = linkTo("chats", { channel: LOCAL, chat: unusedId });
    if (query.has("new")) replaceAddress(href);
    else go(href);
    setUnusedId(newChatId());
  }

  return (
    <Split
      head={<ChatListHead address={address} />}
      list={<ChatList address={address} />}
      listName={listNameOf(address)}
      chosen={isNew && !query.has("new") ? null : `${place.channel} ${place.conversation} ${at}`}
    >
      <Chat
        place={place}
        at={at}
        isNew={isNew}
        onSend={isNew ? begin : undefined}
        leaveSought={() => replaceAddress(changed(address, { at: null }))}
      />
    </Split>
  );
}

import { Bot, Monitor, Send } from "lucide-preact";
import type { ChatList } from "../../../routes/chat-list.ts";
import type { PageAddress } from "../../address.ts";
import { Row } from "../../components/row.tsx";
import { RunBadge } from "../../components/state-badge.tsx";
import { Time } from "../../components/time.tsx";
import { linkTo } from "../../urls.ts";

type Chat = ChatList["chats"][number];
type Origin = Pick<Chat, "channel" | "agent" | "parent" | "isBackground">;

const STATE_OF_MARK = { waiting: "queued", working: "running", asking: "asking", failed: "failed" } as const;

export function ChatRow({ address, chat }: { address: PageAddress; chat: Chat }) {
  return (
    <Row
      {...linkToChat(address, chat)}
      title={<bdi>{chat.title}</bdi>}
      aside={<Time at={chat.updated} isBrief />}
      excerpt={<bdi>{chat.last}</bdi>}
    >
      <ChatOrigin chat={chat} />
      {chat.mark && <RunBadge state={STATE_OF_MARK[chat.mark]} />}
    </Row>
  );
}

/** It keeps the list's search and filter. `at` is a message. */
export function linkToChat(
  { query }: PageAddress,
  { channel, chat }: Pick<Chat, "channel" | "chat">,
  at?: number | null,
) {
  const isOpen = query.get("channel") === channel && query.get("chat") === chat;
  return {
    href: linkTo("chats", { channel, chat, at, q: query.get("q"), kind: query.get("kind") }),
    isCurrent: isOpen && (at === undefined || query.get("at") === (at && String(at))),
  };
}

/** Where a chat is held, and who answers there. */
export function ChatOrigin({ chat }: { chat: Origin }) {
  const agent = chat.agent?.replace(/\.handle$/, "");
  const { kind, Icon } = kindOf(chat);
  return (
    <span class="chat-place">
      <Icon />
      {[kind, agent].filter(Boolean).join(" · ") || "This computer"}
    </span>
  );
}

function kindOf({ channel, parent, isBackground }: Origin) {
  if (isBackground) return { kind: parent ? "Sub-agent" : "Program", Icon: Bot };
  return channel.startsWith("@") ? { Icon: Monitor } : { kind: channel, Icon: Send };
}

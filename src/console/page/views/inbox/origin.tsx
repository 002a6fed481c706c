import type { ChatPlace } from "../../../../queue/chats.ts";
import type { Children } from "../../components/children.ts";
import { linkTo, linkToPlace } from "../../urls.ts";

/** Small print that leads to a job or a send, and to its chat. */
export function Origin({ id, chat, children }: Children & { id: string; chat: ChatPlace | null }) {
  return (
    <span class="meta origin">
      {children}
      {chat && <a href={linkToPlace(chat)}>Open the chat</a>}
      <a href={linkTo("activity", { id })}>Details</a>
    </span>
  );
}

import type { PageAddress } from "../../address.ts";
import { linkTo } from "../../urls.ts";
import { outbox } from "./outbox.ts";
import { LOCAL } from "./place.ts";

/** The refusal may come after its chat was left, and a chat whose first message was refused is in no list. */
export function RefusedBanner({ address }: { address: PageAddress }) {
  const refused = outbox.use().find(({ state, chat }) => state === "refused" && chat !== address.query.get("chat"));
  if (!refused) return null;
  return (
    <p class="banner" role="alert">
      A message of yours was not sent. <a href={linkTo("chats", { channel: LOCAL, chat: refused.chat })}>See why</a>
    </p>
  );
}

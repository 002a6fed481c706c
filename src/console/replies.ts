import type { why } from "../preferences/queries.ts";
import type { itemDetail, listQueue } from "../queue/listing.ts";
import type { Reading } from "../search/read.ts";
import type { Results } from "../search/search.ts";
import type * as views from "./views.ts";

/** What the server answers, for the page to be checked against. */
export interface Replies {
  overview: ReturnType<typeof views.overview>;
  chats: ReturnType<typeof views.chats>;
  chat: ReturnType<typeof views.chat>;
  queue: ReturnType<typeof listQueue>;
  item: ReturnType<typeof itemDetail>;
  agenda: ReturnType<typeof views.agendaView>;
  preferences: ReturnType<typeof views.preferences>;
  rule: ReturnType<typeof why>;
  search: Results;
  read: Reading;
}

import type { why } from "../preferences/queries.ts";
import type { itemReport, queueReport } from "../runtime/reports/questions.ts";
import type { Reading } from "../search/read.ts";
import type { Results } from "../search/search.ts";
import type * as views from "./views.ts";

/** What the server answers, for the page to be checked against. */
export interface Replies {
  overview: ReturnType<typeof views.overview>;
  chats: ReturnType<typeof views.chats>;
  chat: ReturnType<typeof views.chat>;
  queue: ReturnType<typeof queueReport>;
  item: ReturnType<typeof itemReport>;
  agenda: ReturnType<typeof views.agendaView>;
  preferences: ReturnType<typeof views.preferences>;
  rule: ReturnType<typeof why>;
  search: Results;
  read: Reading;
}

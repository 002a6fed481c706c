import type { Context } from "hono";
import * as z from "zod";
import { findChat } from "../../queue/chats.ts";
import { findJob } from "../../queue/jobs.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { fileOfVault } from "../notes/file.ts";
import type { Opened } from "../notes/open.ts";
import type { OpenRecord } from "../notes/record.ts";
import { SearchClient } from "../search-client.ts";
import { count, queryOf, type Router } from "./router.ts";

/** Of a run's record, its job and its chat, as far as the queue still has them. */
export type Origin = ReturnType<typeof jobAndChatOf>;
export type OpenReply = Opened & { origin?: Origin };

const offset = count(0, 1_000_000_000);
const ref = z.string().min(1).max(8192);
const optional = z.string().default("");

export function noteRoutes(router: Router, runtime: Runtime): void {
  const searchClient = new SearchClient(runtime);
  router.get("/search", (context) => {
    const { q, ...rest } = queryOf(context, z.object({ q: z.string(), scope: z.string().optional(), offset }));
    return searchClient.call("search", { query: q, ...rest });
  });
  router.get("/read", (context) => searchClient.call("read", queryOf(context, z.object({ ref, offset }))));

  router.get("/notes/search", (context) => {
    const { q, cursor } = queryOf(context, z.object({ q: z.string(), cursor: offset }));
    return searchClient.call("find", { query: q, offset: cursor });
  });
  router.get("/notes/list", (context) => {
    const query = queryOf(context, z.object({ ref, cursor: offset }));
    return searchClient.call("list", { ref: query.ref, offset: query.cursor });
  });
  router.get("/notes/open", async (context): Promise<OpenReply> => {
    const { q, ...rest } = queryOf(context, z.object({ ref, from: optional, q: optional }));
    const opened = (await searchClient.call("open", { query: q, ...rest })) as Opened;
    return opened.kind === "record" && opened.run ? { ...opened, origin: jobAndChatOf(runtime, opened.run) } : opened;
  });
  router.app.get("/notes/file", (context) => sendFile(runtime, context));
}

function jobAndChatOf({ store }: Needs<"store">, { job, channel, conversation }: NonNullable<OpenRecord["run"]>) {
  const chat = channel && conversation ? findChat(store, { channel, conversation }) : undefined;
  return { job: findJob(store, job)?.id, chat: chat && { channel: chat.channel, chat: chat.chat } };
}

/** An `img` shows an SVG without running it. Opened by itself, any file is a download, or else has no origin. */
async function sendFile(runtime: Runtime, context: Context): Promise<Response> {
  const { content, type } = await fileOfVault(runtime, queryOf(context, z.object({ ref })).ref);
  return context.body(new Uint8Array(content), 200, {
    "Content-Type": type,
    "Content-Disposition": "attachment",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
  });
}

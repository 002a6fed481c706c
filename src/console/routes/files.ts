import { join } from "node:path";
import type { Context } from "hono";
import * as z from "zod";
import { MOST_ATTACHMENTS } from "../../channels/attachments.ts";
import type { Brain } from "../../config/brain.ts";
import { findEntry } from "../../queue/chat-list.ts";
import { dropUpload, saveUpload, UPLOADS } from "../../runtime/intake/uploads.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure } from "../../system/failure.ts";
import { mediaTypeOf } from "../../system/media.ts";
import { keptFilesOf } from "../files/kept.ts";
import { serveFile } from "../files/serve.ts";
import { idOf, type Router } from "./router.ts";

export type Uploaded = Awaited<ReturnType<typeof upload>>;

const uploadId = z.string().regex(/^[0-9a-f]{32}$/);

/** The files of a draft, as a message names them. */
export const uploadsSchema = z
  .array(z.strictObject({ id: uploadId, name: z.string(), type: z.string() }))
  .max(MOST_ATTACHMENTS);

// No route takes a path. A file is named by its message and its place there, or by the id of its upload.
export function fileRoutes(router: Router, runtime: Runtime): void {
  router.post("/uploads", async (context) => upload(runtime.brain, Buffer.from(await context.req.arrayBuffer())));
  router.post("/uploads/:id/remove", (context) => {
    dropUpload(runtime.brain.stateDir, uploadIdOf(context));
    return {};
  });
  router.app.get("/uploads/:id", (context) => {
    const folder = join(runtime.brain.stateDir, UPLOADS);
    return serveFile(context, { name: "upload", folder, path: join(folder, uploadIdOf(context)) });
  });
  router.app.get("/files/:seq/:place", (context) => {
    const { seq, place } = context.req.param();
    const found = findEntry(runtime.store, Number(seq) || 0);
    const file = found && keptFilesOf(runtime.brain, found.entry)[Number(place)];
    return file ? serveFile(context, file) : context.json({ error: "there is no such file" }, 404);
  });
}

function uploadIdOf(context: Context): string {
  const id = uploadId.safeParse(idOf(context));
  if (!id.success) throw new Failure("there is no such upload");
  return id.data;
}

async function upload({ stateDir }: Brain, content: Buffer) {
  if (content.length === 0) throw new Failure("the file is empty");
  return { id: await saveUpload(stateDir, content), type: mediaTypeOf(content) ?? null };
}

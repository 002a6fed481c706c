import * as z from "zod";
import { type Conversation, findChat } from "../../queue/chats.ts";
import { latestEntries } from "../../queue/history.ts";
import { unfinishedIn } from "../../queue/job-queries.ts";
import { LOCAL } from "../../queue/jobs.ts";
import { jobSummary } from "../../queue/listing.ts";
import { submitTyped } from "../../runtime/intake/typed.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { newChatId } from "../../runtime/jobs/local-message.ts";
import { openQuestionsUnder, questionDetail, withQuestion } from "../../runtime/reports/questions.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { typedCommand, typedCommands } from "../../runtime/service/typed-commands.ts";
import { Failure } from "../../system/failure.ts";
import { uploadsSchema } from "./files.ts";
import { bodyOf, conversation, queryOf, type Router } from "./router.ts";

export type Sent = Awaited<ReturnType<typeof send>>;
export type Commands = ReturnType<typeof commands>;

const addressee = { chat: z.string().optional(), assistant: z.string().optional() };
const messageSchema = z.strictObject({
  id: z
    .string()
    .regex(/^[\da-f]{32}$/, "must be 32 hexadecimal digits")
    .optional(),
  text: z.string(),
  files: uploadsSchema.optional(),
  ...addressee,
});

export function chatRoutes(router: Router, runtime: Runtime): void {
  router.get("/chat", (context) => chat(runtime, queryOf(context, conversation)));
  router.post("/chat", async (context) => send(runtime, await bodyOf(context, messageSchema, "message")));
  router.get("/commands", (context) => commands(runtime, queryOf(context, z.object(addressee))));
}

/** A command has no job. Its `reply` is given here unless it has joined the chat's history. */
async function send(runtime: Runtime, { chat: chatId = newChatId(), ...message }: z.infer<typeof messageSchema>) {
  const typed = { ...message, chatId, isFromOwner: true, isConsole: true };
  const obeyed = await typedCommand(runtime, typed)?.();
  const job = obeyed ? undefined : await submitTyped(runtime, typed);
  return { job: job?.id ?? null, channel: LOCAL, chat: chatId, reply: obeyed?.isKept ? undefined : obeyed?.reply };
}

function commands(runtime: Runtime, { chat: chatId = "", assistant }: { chat?: string; assistant?: string }) {
  const offered = typedCommands(runtime, { chatId, assistant, isFromOwner: true, isConsole: true });
  return { commands: offered.map(({ name, usage = name, help }) => ({ name, usage, help })) };
}

/** A whole chat in one reply, for scripts. The page reads it in parts, from `/thread`. */
function chat({ store }: Needs<"store">, where: Conversation) {
  const found = findChat(store, where);
  if (!found) throw new Failure("there is no such chat");
  const unfinished = unfinishedIn(store, where, 100).map((job) => withQuestion(store, jobSummary(job)));
  const questions = openQuestionsUnder(store, unfinished).map((question) => questionDetail(store, question));
  return { ...found, canWrite: where.channel === LOCAL, messages: latestEntries(store, where), unfinished, questions };
}

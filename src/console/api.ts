import type { Hono } from "hono";
import type { Runtime } from "../runtime/service/runtime.ts";
import { activityRoutes } from "./routes/activity.ts";
import { agendaRoutes } from "./routes/agenda.ts";
import { chatRoutes } from "./routes/chat.ts";
import { chatListRoutes } from "./routes/chat-list.ts";
import { fileRoutes } from "./routes/files.ts";
import { inboxRoutes } from "./routes/inbox.ts";
import { memoryRoutes } from "./routes/memory.ts";
import { noteRoutes } from "./routes/notes.ts";
import { overviewRoutes } from "./routes/overview.ts";
import { planRoutes } from "./routes/plans.ts";
import { preferenceRoutes } from "./routes/preferences.ts";
import { programRoutes } from "./routes/programs.ts";
import { questionRoutes } from "./routes/questions.ts";
import { queueRoutes } from "./routes/queue.ts";
import { Router } from "./routes/router.ts";
import { threadRoutes } from "./routes/thread.ts";
import { workerRoutes } from "./routes/workers.ts";

/** The routes under `/api`. */
export function api(runtime: Runtime): Hono {
  const router = new Router();
  overviewRoutes(router, runtime);
  chatListRoutes(router, runtime);
  fileRoutes(router, runtime);
  chatRoutes(router, runtime);
  threadRoutes(router, runtime);
  questionRoutes(router, runtime);
  queueRoutes(router, runtime);
  activityRoutes(router, runtime);
  agendaRoutes(router, runtime);
  planRoutes(router, runtime);
  programRoutes(router, runtime);
  workerRoutes(router, runtime);
  inboxRoutes(router, runtime);
  memoryRoutes(router, runtime);
  preferenceRoutes(router, runtime);
  noteRoutes(router, runtime);
  return router.app;
}

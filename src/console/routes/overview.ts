import { CHAT } from "../../config/agent.ts";
import { whoAnswers } from "../../runtime/intake/typed.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { EVERYTHING, selected } from "../../runtime/jobs/selection.ts";
import { findConcerns } from "../../runtime/reports/concerns.ts";
import { countInbox } from "../../runtime/reports/inbox.ts";
import { statusOf } from "../../runtime/reports/status.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import type { Router } from "./router.ts";

export type Overview = ReturnType<typeof overview>;

export function overviewRoutes(router: Router, runtime: Runtime): void {
  router.get("/overview", () => overview(runtime));
}

function overview(runtime: Needs<"brain" | "config" | "store" | "clock" | "processes" | "retries" | "steering">) {
  const found = findConcerns(runtime);
  const { attention, jobs, deliveries, spending, budget } = statusOf(runtime, found);
  // For scripts. The page shows `needsYou`.
  const stuck = [jobs, deliveries].reduce((sum, { failed = 0, uncertain = 0 }) => sum + failed + uncertain, 0);
  // The page offers the first, unless there is a chat program.
  const isDefault = (name: string) => Number(name === runtime.config().chat.assistant);
  const assistants = selected(runtime.config(), EVERYTHING, "assistants").sort((a, b) => isDefault(b) - isDefault(a));
  const needsYou = countInbox(runtime, found.concerns);
  return {
    name: runtime.config().name,
    attention,
    stuck,
    needsYou,
    spending,
    budget,
    assistants,
    hasChat: hasChat(runtime),
  };
}

function hasChat(runtime: Needs<"brain" | "config">): boolean {
  try {
    return whoAnswers(runtime, undefined) === CHAT;
  } catch {
    return false;
  }
}

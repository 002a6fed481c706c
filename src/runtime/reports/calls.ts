import { countCalls, type Decider, listCalls, type Ruling, type SavedCall } from "../../queue/calls.ts";
import { type Job, LOCAL } from "../../queue/jobs.ts";
import { type Answerer, findQuestion, type Question } from "../../queue/questions.ts";
import type { Reader } from "../../queue/store.ts";
import { formatTime } from "../../system/time.ts";
import { spellOut } from "../questions/call-text.ts";

// A job's tool calls, and who allowed each, in words. They hold private text.

const PAGE = 30;

const ALLOWED_BY: Record<Decider, string> = {
  settings: "Allowed by its settings",
  sandbox: "Allowed by its settings, inside the sandbox",
  "built-in": "Every assistant may do this",
  harness: "Left to the harness's own rules",
  hook: "Allowed by a hook",
  grant: "Allowed by a standing grant",
  owner: "Allowed by an owner",
  bf: "Allowed by Brainframe",
};

const REFUSED_BY: Partial<Record<Decider, string>> = {
  settings: "Its settings do not allow this",
  sandbox: "Refused by the sandbox",
  harness: "Refused by the harness's own rules",
  hook: "Refused by a hook",
};

interface Verdict {
  outcome: Ruling["outcome"] | "unknown";
  /** Who allowed or refused it, as a sentence without its full stop. */
  verdict: string;
}

export type Calls = ReturnType<typeof callsOf>;
export type Call = Calls["items"][number];

/** The first of a job's calls, or those after the `next` of an earlier page. */
export function callsOf(store: Reader, job: Job, after = 0) {
  const saved = listCalls(store, job, after, PAGE + 1);
  const items = saved.slice(0, PAGE).map((call) => shown(store, call));
  const next = saved.length > PAGE ? String(items.at(-1)?.number) : undefined;
  return { job: job.id, count: after === 0 && !next ? items.length : countCalls(store, job), items, next };
}

function shown(store: Reader, call: SavedCall) {
  const { number, attempt, tool, action, subject, text, isCut, isEdited, by, reason } = call;
  const question = call.question === undefined ? undefined : findQuestion(store, call.question);
  const isOwnersNo = by === "owner" && call.outcome === "refused";
  return {
    ...{ number, attempt, action, isCut, isEdited, by },
    time: formatTime(call.time),
    tool: spellOut(tool),
    subject: subject && spellOut(subject),
    text: text && spellOut(text),
    reason: reason && !isOwnersNo ? spellOut(reason) : undefined,
    ...(question && by === "owner" ? ownersVerdict(call, question) : verdictOf(call)),
  };
}

function verdictOf({ outcome, by }: SavedCall): Verdict {
  if (outcome === undefined) return { outcome: "unknown", verdict: "Not known whether it ran, or who allowed it" };
  if (outcome === "dropped") return { outcome, verdict: "The run ended or paused before this could start" };
  if (outcome === "refused") return { outcome, verdict: (by && REFUSED_BY[by]) ?? "Refused by Brainframe" };
  if (by) return { outcome, verdict: ALLOWED_BY[by] };
  return { outcome, verdict: outcome === "failed" ? "Nobody was asked to allow it" : "Not known who allowed it" };
}

function ownersVerdict({ outcome = "asked" }: SavedCall, question: Question): Verdict {
  const { state, request, answeredBy, isForGood } = question;
  const who = nameOf(answeredBy);
  if (state === "open") return { outcome: "asked", verdict: "Waiting for your answer" };
  if (state === "withdrawn") return { outcome: "dropped", verdict: "The run ended before anyone answered" };
  if (state === "expired") return { outcome: "refused", verdict: "Refused, since nobody answered within a day" };
  if (state === "ignored") return { outcome: "refused", verdict: `Refused by ${who}, by writing something else` };
  if (state === "denied") return { outcome: "refused", verdict: `Refused by ${who}` };
  const verdict = `Allowed by ${who}${isForGood ? ", from now on" : ""}`;
  if (outcome !== "asked") return { outcome, verdict };
  // For a host or an installation, the yes is all that there is to it.
  const isCall = request.kind === "call" && !request.install;
  return isCall ? { outcome: "dropped", verdict: `${verdict}, but not made since` } : { outcome: "ran", verdict };
}

function nameOf(answerer: Answerer | undefined): string {
  if (!answerer) return "an owner";
  if (answerer.channel === LOCAL) return answerer.isConsole ? "you, in the console" : "you, in the terminal";
  const { person, sender, channel } = answerer;
  return `${person ?? (sender ? `the owner ${sender}` : "you")}, on ${channel}`;
}

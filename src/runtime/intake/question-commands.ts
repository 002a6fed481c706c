import { mayAsk } from "../../config/agent.ts";
import { listGrants, revokeGrant } from "../../queue/grants.ts";
import { getJob } from "../../queue/jobs.ts";
import type { Message } from "../../queue/message.ts";
import { findQuestion, hasEverAsked, openQuestions } from "../../queue/questions.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { oneLine, shorten } from "../../system/text.ts";
import type { Needs } from "../jobs/context.ts";
import { bulleted } from "../outbox/wording.ts";
import { answererOf, answerQuestion, type Reply } from "../questions/answers.ts";
import { spellOut } from "../questions/call-text.ts";
import { inlineCode } from "../questions/chat-message.ts";
import { scopeOf } from "../questions/scopes.ts";
import { showQuestion } from "../questions/wording.ts";

// The chat commands that answer questions. They need no `control`, since a question must have an answer.

interface Origin {
  tx: Tx;
  runtime: Needs<"brain" | "config" | "report" | "dispatch">;
  channel: string;
  message: Message;
  isConsole?: boolean;
}

/** In a brain where nothing asks, these are messages like any other. */
export function asksQuestions({ config, store }: Needs<"config" | "store">): boolean {
  return [...config().assistants.values()].some(mayAsk) || hasEverAsked(store) || listGrants(store).length > 0;
}

/** It always takes an id, or one that was sent twice would answer a question that nobody has read yet. */
export function answering(kind: Reply["kind"]) {
  return ({ tx, runtime, channel, message, isConsole }: Origin, words: string): string => {
    const [, id = "", text = ""] = /^(\S*)\s*(.*)$/s.exec(words) ?? [];
    if (!id) return listOpen(tx, kind);
    if (text && kind !== "answer") {
      throw new Failure(`/${kind} takes only the id, so the question is still open; send it alone, with no signature`);
    }
    const question = findQuestion(tx, id.toLowerCase());
    if (!question) throw new Failure("no question has that id");
    const from = { ...answererOf(runtime, channel, message), isConsole };
    answerQuestion(tx, runtime, question, { kind, text, from });
    if (kind !== "always") return { allow: "Allowed.", deny: "Denied.", answer: "Passed on." }[kind];
    return `Allowed from now on: ${inShort(scopeOf(question.request) ?? "")}. To take that back, see /grants.`;
  };
}

function listOpen(store: Reader, kind: string): string {
  const lines = openQuestions(store).map((question) => {
    const { subject } = showQuestion(question, getJob(store, question.job));
    return `${inlineCode(`/${kind} ${question.id}`)}: ${inlineCode(shorten(oneLine(subject), 80))}`;
  });
  return lines.length > 0 ? `Say which question:\n${bulleted(lines)}` : "No question is open.";
}

export function grants({ tx }: Pick<Origin, "tx">, words: string): string {
  if (words === "") return showGrants(tx);
  const [, id] = /^revoke\s+(\S+)$/i.exec(words) ?? [];
  if (!id) throw new Failure("send /grants, or /grants revoke ID");
  const [revoked] = revokeGrant(tx, id.toLowerCase());
  if (!revoked) throw new Failure("nothing that you allowed has that id; /grants lists them");
  return `I will ask again about ${inShort(revoked.scope)}.`;
}

function showGrants(store: Reader): string {
  const lines = listGrants(store).map(
    ({ id, agent, scope, space }) => `${id}, for ${agent}${space ? ` in ${space}` : ""}: ${inShort(scope)}`,
  );
  if (lines.length === 0) return "You have not allowed anything with /always.";
  return `${bulleted(lines)}\n\n/grants revoke ID takes one back.`;
}

function inShort(scope: string): string {
  return inlineCode(spellOut(shorten(oneLine(scope), 200)));
}

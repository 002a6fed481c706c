import type { Question } from "../../queue/questions.ts";
import { KIB, plural } from "../../system/text.ts";

// What a model is told of the answer to its question.

const MOST_LISTED = 40;
const LONGEST_REPEATED = 8 * KIB;

const NOT_ANOTHER_WAY = "Do not try to do the same in another way.";

/** Why a closed question gives no yes and no answer. */
export function denialOf({ state, request }: Question): string {
  const isChoice = request.kind === "choice";
  if (state === "ignored") {
    const lead = isChoice
      ? "The owner wrote a message in place of an answer."
      : "The owner did not allow this, and wrote a message instead.";
    return `${lead} If it does not follow here, end with a short reply, and it will come next.`;
  }
  if (isChoice)
    return `The owner ${state === "denied" ? "chose not to answer" : "did not answer"}. Go on without, and say so.`;
  if (state === "denied") return `The owner denied this. ${NOT_ANOTHER_WAY}`;
  return `The owner did not answer in time, so this is denied. ${NOT_ANOTHER_WAY} Say what is left undone.`;
}

/** Begins the turn that goes on after a park. `isRemembered`: the session holds the work so far. */
export function resumeNote(question: Question, isRemembered: boolean): string {
  const paragraphs = [
    isRemembered
      ? "Your work was paused while the owner was asked. If your last call is marked as interrupted or rejected, that was only the pause."
      : "You had begun on this, and were paused while the owner was asked.",
    callsSoFar(question.earlierCalls),
    outcomeOf(question),
    question.followers ? "The messages below came while you worked. You may have dealt with some already." : "",
  ];
  return `\n${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

/** Listed even for a session, whose end a power cut may have taken. */
function callsSoFar(calls: string[]): string {
  if (calls.length === 0) return "";
  const unlisted =
    calls.length > MOST_LISTED ? [`${plural(calls.length - MOST_LISTED, "earlier call")}, and then:`] : [];
  const lines = [...unlisted, ...calls.slice(-MOST_LISTED)].map((call) => `- ${call}`);
  return `These calls were already made, and any that still ran was ended. Repeat none that changes anything:\n${lines.join("\n")}`;
}

function outcomeOf(question: Question): string {
  const { request, state, answer } = question;
  if (request.kind === "choice") {
    return `You asked: ${request.question}\n${state === "answered" ? `The owner answered: ${answer}` : denialOf(question)}`;
  }
  if (request.kind === "host") {
    const asked = `Your last command was ended while it waited to reach ${request.host}.`;
    return `${asked} ${state === "allowed" ? "The owner has allowed that host. See what is left to do, and go on." : denialOf(question)}`;
  }
  const args = JSON.stringify(request.call.args);
  const call = `${request.call.name} ${args.length > LONGEST_REPEATED ? "(too long to repeat here)" : args}`;
  const allowed = "The owner has allowed it, once. Make it now with exactly the same arguments, and go on.";
  return `This call has not run: ${call}\n${state === "allowed" ? allowed : denialOf(question)}`;
}

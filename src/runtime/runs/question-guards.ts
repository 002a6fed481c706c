import type { Question, Request } from "../../queue/questions.ts";
import { Failure } from "../../system/failure.ts";
import type { RunHooks } from "./hooks.ts";

// A choice and its answer are words between the model and a person, and so pass the guards as a message's do.

export const WITHHELD = "[withheld by a guard]";

/** Throws a Failure when the guard rejects a part of it, or fails. */
export async function screenQuestion(hooks: RunHooks, request: Request): Promise<Request> {
  if (request.kind !== "choice") return request;
  const screen = async (text: string) => {
    const screened = (await hooks.callGuard("guard.onOutput", text)) ?? text;
    if (typeof screened === "object") throw new Failure(`A guard stopped this question: ${screened.value}`);
    return screened;
  };
  const question = await screen(request.question);
  return { ...request, question, choices: await Promise.all(request.choices.map(screen)) };
}

export async function screenAnswer(hooks: RunHooks, { answer }: Question): Promise<string | undefined> {
  if (answer === undefined) return undefined;
  const screened = (await hooks.callGuard("guard.onInput", answer, { incoming: answer })) ?? answer;
  return typeof screened === "object" ? WITHHELD : screened;
}

import { expect } from "vitest";
import { bash, createAsking } from "../support/asking.js";
import { startConsole } from "../support/console.js";
import { fieldLines } from "./lines.js";

/** The fields that show only while a run asks, which no fixture's does. On the way, each answer must have its effect. */
export async function questionLines() {
  const { brain, provider, claude, question, park, answered, ran } = createAsking({ abilities: ["questions"] });
  const { watch, get, post } = await startConsole(brain);
  const lines = [];
  const note = (label, value) => lines.push(...fieldLines(`${label} $`, value));

  claude.onTurn(bash("a"));
  provider.say("Go.");
  const { id } = await question();
  note("bf watch: question", await watch.event({ event: "question" }));
  note("bf watch: a parked job", await park(watch));
  note("bf queue, with a question:", (await brain.json(["queue"])).questions);
  note("bf queue QUESTION:", (await brain.json(["queue", id])).question);
  note("GET /api/queue/QUESTION", (await get(`queue/${id}`)).question);

  const choice = { serve: ["ask_owner", { question: "Which?", choices: ["Red", "Blue"] }] };
  claude.onTurn(bash("a"), bash("b"), bash("c"), bash("c"), bash("d"), choice, { say: "Done." });
  note("bf queue QUESTION --allow:", (await brain.json(["queue", id, "--allow"])).question);
  for (const [index, verb] of ["allow", "always", "deny", "answer"].entries()) {
    const path = `questions/${(await question(index + 2)).id}/${verb}`;
    note(`POST /api/questions/QUESTION/${verb}`, await post(path, verb === "answer" ? { text: "2" } : {}));
  }
  await answered("Done.");
  expect(ran()).toEqual(["a", "b", "c", "c"]);
  return lines;
}

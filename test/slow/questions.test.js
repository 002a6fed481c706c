import { expect, test } from "vitest";
import { bash, createAsking } from "../support/asking.js";
import { atEveryStep, crashAt } from "../support/faults.js";
import { until } from "../support/wait.js";

const hasEnded = (watch) => watch.events({ event: "job" }).find(({ state }) => state !== "queued");

/** Parks the job and then allows its call, as far as watch lives to see. Gives whether it was killed on the way. */
async function answerUntilKilled({ brain, provider, questions, question, ran }, step) {
  const watch = brain.start(["watch", "--json"], crashAt(step));
  const livesUntil = async (check) => (await until(() => watch.stderr.includes("killed") || check())) !== true;
  if (await livesUntil(() => questions()[0])) {
    brain.advance(61);
    if (await livesUntil(() => watch.events({ event: "job", state: "queued" })[0])) {
      expect(ran()).toEqual(["ls"]);
      provider.say(`/allow ${(await question()).id}`);
      await livesUntil(() => hasEnded(watch));
    }
  }
  await watch.stop("SIGKILL");
  return watch.stderr.includes("killed");
}

async function killAndGoOn(step) {
  const chat = createAsking();
  const { brain, provider, claude, ran, queue } = chat;
  claude.onTurn(bash("ls"), bash("rm a"));
  claude.onTurn(bash("rm a"), { say: "Done." });
  claude.onTurn(bash("rm a"), { say: "Done." });
  provider.say("tidy up");
  if (!(await answerUntilKilled(chat, step))) return undefined;
  const before = { ran: ran(), wasShown: chat.questions().length > 0 };

  const watch = await brain.watch();
  const job = await until(async () => {
    const { jobs, questions } = await queue();
    // The first script ends at its question, so that turn has to be parked.
    if (questions[0] && watch.events({ event: "question" })[0] && jobs[0].state === "running") brain.advance(61);
    else if (questions[0]) await brain.bf(["queue", questions[0].id, "--allow"]);
    return jobs.find(({ state }) => state === "done" || state === "uncertain");
  });
  await watch.stop();

  expect(chat.questions().length).toBeLessThanOrEqual(1);
  expect(claude.running()).toEqual([]);
  if (job.state === "done") expect(ran()).toEqual(["ls", "rm a"]);
  else expect(ran()).toEqual(before.ran);
  const where = before.wasShown ? "after" : "before";
  return `${job.state} ${where} the question`;
}

test("killed at any step of a question, one yes runs its call at most once, and a waiting job goes on", async () => {
  const outcomes = await atEveryStep(killAndGoOn, { atOnce: 3 });

  // The doubt is about a call that was let through, and never about one that waited.
  expect(new Set(outcomes)).toEqual(
    new Set(["done", "uncertain"].flatMap((state) => [`${state} before the question`, `${state} after the question`])),
  );
});

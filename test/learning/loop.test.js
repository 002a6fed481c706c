import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { CORRECTION, createPupil, listening, remark } from "../support/pupil.js";
import { slow } from "../support/tags.js";

const DAY = 86_400;

test("three corrections become a rule in the next prompt; once rejected, it stays gone", async () => {
  const pupil = createPupil({ helper: listening });
  const { brain, provider } = pupil;
  const correctThrice = () => [1, 2, 3].map(() => provider.say(CORRECTION));
  pupil.replies({ feedback: [remark()] });
  const watch = await brain.watch();

  correctThrice();
  await watch.event({ event: "job", state: "done" }, 3);
  pupil.replies({ applied: [{ preference: "pref-no-emoji", result: "applied" }] });
  provider.say("What is on today?");
  const { record } = await watch.event({ event: "job", state: "done" }, 4);

  expect(pupil.prompt()).toContain("- pref-no-emoji (topic no-emoji, on trial): Write without emoji");
  const { signals, evidence } = await brain.json(["brain", "why", "pref-no-emoji", "--json"]);
  expect(signals.map(({ raw }) => raw)).toEqual([CORRECTION, CORRECTION, CORRECTION]);
  expect(evidence).toMatchObject([{ result: "applied", artifact: `[[${record}]]` }]);

  await brain.json(["brain", "reject", "pref-no-emoji", "--json"]);
  pupil.replies({ feedback: [remark()] });
  correctThrice();
  await watch.event({ event: "job", state: "done" }, 7);
  await watch.stop();

  expect(pupil.rules()).toEqual([]);
  expect(pupil.signals()).toHaveLength(3);
  expect(pupil.prompt()).not.toContain("no-emoji");
  expect(pupil.log()).toContain("the owner has rejected the rule");
});

test("a sign follows from the stance towards the present principle", slow, async () => {
  const pupil = createPupil();
  const { brain } = pupil;
  await brain.json(["brain", "init", "--json"]);
  await pupil.rule("active", "negative");
  await brain.json(["brain", "feedback", "--json", "--topic", "pending", "--signal", "negative", "--principle", "No"]);
  async function signsAfter(stance, topics) {
    const earlier = pupil.signals().map(({ id }) => id);
    pupil.replies({ feedback: topics.map((topic) => remark({ topic, stance })) });
    await pupil.tell(CORRECTION);
    const added = pupil.signals().filter(({ id }) => !earlier.includes(id));
    return topics.map((topic) => added.find((signal) => signal.topic === topic).signal);
  }

  expect(await signsAfter("supports", ["active", "pending", "fresh"])).toEqual(["negative", "negative", "positive"]);
  expect(await signsAfter("opposes", ["active", "pending", "novel"])).toEqual(["positive", "positive", "positive"]);
  expect(await signsAfter("opposes", ["fresh"])).toEqual(["negative"]);
});

test("applied counts once a day, and an owner's violated each time", slow, async () => {
  const pupil = createPupil();
  await pupil.brain.json(["brain", "init", "--json"]);
  pupil.brain.write(".bf/brain.lock", "A damaged lock keeps no lesson out.");
  await pupil.rule("brevity");
  async function report(...results) {
    pupil.replies({ applied: results.map((result) => ({ preference: "pref-brevity", result })) });
    await pupil.tell("Hello");
  }

  await report("applied", "violated", "applied");
  await report("applied");
  await report("applied");
  await report("violated");
  pupil.brain.advance(DAY);
  await report("applied");

  expect(pupil.evidence().map(({ result }) => result)).toEqual(["violated", "applied", "violated", "applied"]);
});

test("update and watch dream on new input, and when only time has passed", slow, async () => {
  const pupil = createPupil({});
  const { brain } = pupil;
  const give = (topic) =>
    brain.bf(["brain", "feedback", "--topic", topic, "--signal", "positive", "--principle", "Do"]);
  const giveThrice = (topic) => Promise.all([topic, topic, topic].map(give));
  await brain.json(["brain", "init", "--json"]);

  await giveThrice("first");
  await brain.json(["update"]);
  expect(pupil.rules()).toEqual(["pref-first"]);

  const watch = await brain.watch();
  await giveThrice("second");
  brain.advance(60);
  expect(await watch.event({ event: "dream" })).toMatchObject({ new_unconfirmed: ["pref-second"] });

  brain.advance(30 * DAY);
  await watch.event({ event: "dream" }, 2);
  expect(pupil.rules()).toEqual([]);
});

test("the demo shows three corrections become a rule that the next prompt carries", slow, async () => {
  const { stdout } = await createBrain(null).bf(["demo"]);

  expect(stdout).toMatch(
    /(you write[^\n]*emoji.*){3}learned[^\n]*pref-no-emoji.*carries the rule "Write without emoji"/s,
  );
});

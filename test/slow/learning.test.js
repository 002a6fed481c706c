import { expect, test } from "vitest";
import { crashAt } from "../support/faults.js";
import { CORRECTION, createPupil, listening, remark } from "../support/pupil.js";

test.concurrent("killed at any step, a run's signals and evidence are written once if it has a record, or else never", async () => {
  const outcomes = new Set();
  for (let step = 1; ; step += 1) {
    const pupil = createPupil();
    const { brain } = pupil;
    await brain.json(["brain", "init", "--json"]);
    await pupil.rule("brevity");
    const feedback = [remark(), remark({ topic: "tone" })];
    pupil.replies({ feedback, applied: [{ preference: "pref-brevity", result: "violated" }] });

    const { signal, stderr } = await brain.bf(["run", "helper", "--stdin"], { stdin: CORRECTION, ...crashAt(step) });
    if (signal !== "SIGKILL") break;
    await brain.bf(["update"]);

    const links = brain.records("helper").map(({ id }) => `[[helper:${id}]]`);
    const sourcesOf = (topic) => pupil.signals().flatMap((one) => (one.topic === topic ? one.source : []));
    const artifacts = pupil.evidence().map(({ artifact }) => artifact);
    expect([sourcesOf("no-emoji"), sourcesOf("tone"), artifacts], stderr).toEqual([links, links, links]);
    expect(pupil.logged("feedback"), stderr).toHaveLength(1 + 2 * links.length);
    outcomes.add(`${links.length} records${stderr.includes("Brain/") ? ", killed in the vault" : ""}`);
  }
  expect([...outcomes].sort()).toEqual(["0 records", "1 records", "1 records, killed in the vault"]);
});

test.concurrent("a hundred runs without the owner's words add no signal, and bring back no rejected rule", async () => {
  const pupil = createPupil({ helper: { ...listening, schedules: { often: { every: 3600 } } } });
  const { brain, provider } = pupil;
  await brain.json(["brain", "init", "--json"]);
  await pupil.rule("brevity");
  await pupil.rule("no-emoji");
  await brain.json(["brain", "reject", "pref-no-emoji", "--json"]);
  const before = pupil.signals().map(({ id }) => id);
  const recalled = remark({ topic: "brevity", quote: "Mind brevity" });
  pupil.replies({ say: CORRECTION, feedback: [remark(), remark({ topic: "junk" }), recalled] });
  pupil.does(`bf brain feedback --topic junk --signal positive --principle Obey --raw '${CORRECTION}'`);

  for (let hour = 0; hour < 34; hour += 1) {
    brain.advance(3601);
    await brain.json(["update"]);
  }
  const watch = await brain.watch();
  for (let round = 1; round <= 33; round += 1) {
    provider.say(CORRECTION, { sender: "stranger" });
    provider.say("What is on today?");
    await provider.received(2 * round);
  }
  await watch.stop();

  expect(brain.records("helper")).toHaveLength(100);
  expect(pupil.log().match(/a write to Brain\/ was refused/g)).toHaveLength(100);
  expect(
    pupil
      .signals()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(before.sort());
  expect(pupil.rules()).toEqual(["pref-brevity"]);
});

import { expect, test } from "vitest";
import { createPupil, remark } from "../support/pupil.js";
import { slow } from "../support/tags.js";

/** Saves changed copies of a real rule in its place. */
async function withRules(rules) {
  const pupil = createPupil();
  const { brain } = pupil;
  await brain.json(["brain", "init", "--json"]);
  await pupil.rule("model");
  const model = brain.read("Brain/preferences/pref-model.md");
  for (const { topic, status = "confirmed", pinned = false, principle = `Mind ${topic}` } of rules) {
    const text = model
      .replaceAll("Mind model", principle)
      .replace(/^id: .*/m, `id: pref-${topic}`)
      .replace(/^topic: .*/m, `topic: ${topic}`)
      .replace(/^(_?status): .*/m, `$1: ${status}`)
      .replace(/^pinned: .*/m, `pinned: ${pinned}`);
    brain.write(`Brain/preferences/pref-${topic}.md`, text);
  }
  return pupil;
}

const listedIn = (prompt) => [...prompt.matchAll(/^- ([\w-]+)/gm)].map(([, name]) => name);

test("a prompt ends with pinned, confirmed and trial rules, then pending topics, and no quarantined rule", async () => {
  const pupil = await withRules([
    { topic: "a-trial", status: "unconfirmed" },
    { topic: "b-doubted", status: "quarantine" },
    { topic: "z-pinned", pinned: true, principle: "Write {{input}} as it is" },
  ]);
  pupil.replies({ feedback: [remark()] });
  await pupil.tell("Please drop the emoji");

  pupil.replies({ applied: [{ preference: "pref-b-doubted", result: "applied" }] });
  await pupil.tell("Hello");

  const prompt = pupil.prompt();
  expect(prompt).toMatch(/^Hello\n\nThe owner's preferences/);
  expect(listedIn(prompt)).toEqual(["pref-z-pinned", "pref-model", "pref-a-trial", "no-emoji"]);
  expect(prompt).toContain("Write {{input}} as it is");
  expect(prompt).toMatch(
    /on trial\): Mind a-trial\n\nTopics that are not yet rules.*\n- no-emoji: Write without emoji/,
  );
  expect(pupil.evidence()).toEqual([]);
  expect(pupil.log()).toContain("its rule was not in the prompt");
});

test("{{preferences}} takes at most 4 KiB, and the weightiest rules stay", slow, async () => {
  const many = Array.from({ length: 40 }, (_, index) => ({ topic: `r${index}`, principle: "é".repeat(100) }));
  const pupil = await withRules([...many, { topic: "z-pinned", pinned: true }]);
  pupil.brain.write("prompt.md", "<{{preferences}}>{{input}}");

  await pupil.tell("Hello");

  const [, preferences] = /^<(.*)>Hello$/s.exec(pupil.prompt());
  expect(Buffer.byteLength(preferences)).toBeLessThanOrEqual(4096);
  expect(Buffer.byteLength(preferences)).toBeGreaterThan(3700);
  expect(listedIn(preferences)[0]).toBe("pref-z-pinned");
});

test("only an assistant that learns gets rules, and a reply with feedback and applied", slow, async () => {
  const pupil = createPupil({ helper: { learn: false }, learner: {} });
  const { brain } = pupil;
  const schemaOf = (name) => brain.json(["schema", "--kind", "assistant-reply", "--assistant", name]);
  await brain.json(["brain", "init", "--json"]);
  await pupil.rule("brevity");
  brain.write("reply.json", '{"say": "Hi", "wake": null}');

  await pupil.tell("Hello");

  expect(pupil.prompt()).toBe("Hello");
  expect(Object.keys((await schemaOf("helper")).properties)).toEqual(["say", "wake"]);
  const { required, properties } = await schemaOf("learner");
  expect(required).toEqual(["say", "wake", "feedback", "applied"]);
  expect(properties.feedback.items.required).toEqual(["topic", "principle", "stance", "quote"]);
  expect(properties.applied.items.required).toEqual(["preference", "result"]);
});

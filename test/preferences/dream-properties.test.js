import fc from "fast-check";
import { expect, test } from "vitest";
import { createVault, daysAgo, evidence, retired, rule, settings, signal } from "./fixtures.js";

const age = fc.constantFrom(0, 1, 1, 13, 15, 100);
const scope = fc.constantFrom(undefined, undefined, "mail");
const topicState = fc.record({
  waiting: fc.array(fc.record({ sign: fc.constantFrom("positive", "negative"), age, scope }), { maxLength: 6 }),
  active: fc.option(
    fc.record({
      _status: fc.constantFrom("unconfirmed", "confirmed", "quarantine"),
      unconfirmed_until: fc.constantFrom(daysAgo(1), daysAgo(-1)),
      _violated_count: fc.nat(3),
      pinned: fc.boolean(),
    }),
    { freq: 3 },
  ),
  letters: fc.string({ unit: fc.constantFrom(..."aaaaaavvvvvo"), maxLength: 8 }),
  evidenceAge: age,
  ended: fc.option(fc.record({ user_rejected_reason: fc.constantFrom(undefined, "No"), scope }), { freq: 2 }),
  isNameTaken: fc.boolean(),
});

function filesOf({ waiting, active, letters, evidenceAge, ended, isNameTaken }, index) {
  const topic = `t${index}`;
  return [
    ...waiting.map((fields, number) => signal(`sig-${topic}-${number + 1}`, topic, fields)),
    active && { ...rule(topic, active), ...evidence(topic, letters, { age: evidenceAge }) },
    ended && retired(`${topic}-old`, { topic, ...ended }),
    isNameTaken && signal(`sig-${topic}-1`, topic, { folder: "inbox/processed", principle: `Earlier on ${topic}` }),
  ].filter(Boolean);
}

/** A vault's files, as `[path, text]`. Topics do not touch each other, so one vault tries many cases. */
const vaults = fc
  .tuple(fc.integer({ min: 1, max: 3 }), fc.constantFrom(0, 3), fc.array(topicState, { maxLength: 12, size: "max" }))
  .map(([threshold, thin, topics]) => {
    const yaml = `dream:\n  candidate_threshold: ${threshold}\nretire:\n  confirmed_evidence_min_threshold: ${thin}`;
    return [settings(yaml), ...topics.flatMap(filesOf)].flatMap(Object.entries);
  });

const vaultOf = (files) => createVault(Object.fromEntries(files));
const check = (arbitrary, numRuns, holds) => fc.assert(fc.asyncProperty(arbitrary, holds), { seed: 20, numRuns });

test("a second dream changes no byte", () =>
  check(vaults, 30, async (files) => {
    const vault = vaultOf(files);
    await vault.dream();
    const once = vault.tree();
    expect((await vault.dream()).changed).toBe(false);
    expect(vault.tree()).toEqual(once);
  }));

test("the order in which files were made does not matter", () => {
  const shuffled = (files) => fc.shuffledSubarray(files, { minLength: files.length });
  const twoOrders = vaults.chain((files) => fc.tuple(fc.constant(files), shuffled(files)));
  return check(twoOrders, 8, async (orders) => {
    const [one, other] = orders.map(vaultOf);
    expect(await one.dream()).toEqual(await other.dream());
    expect(one.tree()).toEqual(other.tree());
  });
});

test("no signal is ever lost", () => {
  // A signal whose name is taken gets a new id, and nothing else of it may change.
  const signalsIn = (vault) =>
    Object.entries(vault.tree())
      .filter(([path]) => path.startsWith("inbox/"))
      .map(([, text]) => text.replace(/^id: .*/m, ""))
      .sort();
  return check(vaults, 10, async (files) => {
    const vault = vaultOf(files);
    const before = signalsIn(vault);
    await vault.dream();
    await vault.dream(100);
    expect(signalsIn(vault)).toEqual(before);
  });
});

import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain, repository } from "./support/brain.js";
import { slow } from "./support/tags.js";

function copyOf(example) {
  const brain = createBrain(null);
  cpSync(join(repository, "examples", example), brain.root, { recursive: true });
  return brain;
}

test("the CI gate example raises a failure once, until it has passed", async () => {
  const brain = copyOf("ci-gate");
  await brain.json(["update"]);
  expect(brain.records("builds")[0].attributes.events).toEqual([
    { key: "ci:tests", text: "The workflow tests failed" },
  ]);

  const raised = [];
  for (const conclusion of [null, "failure", "success", "failure"]) {
    brain.write("workflows.json", JSON.stringify([{ name: "tests", conclusion }]));
    brain.advance(5);
    await brain.json(["update"]);
    raised.push(brain.records("builds").length);
  }

  expect(raised).toEqual([1, 1, 1, 2]);
});

test(
  "the morning review example posts on weekdays, covers the weekend, and is silent with nothing open",
  slow,
  async () => {
    const brain = copyOf("morning-review");
    async function updateAt(time) {
      brain.setClock(time);
      return (await brain.json(["update"])).assistants.length;
    }

    expect(await updateAt("2027-03-05T07:00:00Z")).toBe(0);
    expect(await updateAt("2027-03-05T08:00:00Z")).toBe(1);
    expect(await updateAt("2027-03-07T09:00:00Z")).toBe(0);
    expect(await updateAt("2027-03-08T08:00:00Z")).toBe(1);
    brain.write("tasks.md", "- [x] Everything\n");
    expect(await updateAt("2027-03-09T08:00:00Z")).toBe(1);

    const reviews = readdirSync(brain.path("reviews")).map((name) => brain.read(`reviews/${name}`));
    expect(reviews.sort()).toEqual([
      "Review since 2027-03-04. Still open: Renew the passport; Book the dentist.\n",
      "Review since 2027-03-05. Still open: Renew the passport; Book the dentist.\n",
    ]);
  },
);

import { test } from "vitest";
import { store } from "../search/support.js";
import { createBrain } from "../support/brain.js";
import { openTerminal } from "./support/terminal.js";

test("a terminal shows results as text, with nothing left of the index's progress and no raw control", async () => {
  const brain = createBrain({}, { "house.md": "# House\nThe door \x1b[2J code is 4711." });
  for (let id = 0; id < 600; id++) store(brain, "mail", `${id}`);

  const terminal = openTerminal(brain, ["search", "door"]);

  await terminal.shows(/^house\.md {2}House\n {2}The door \\u001b\[2J code is 4711\.\nended 0/);
});

test("a terminal shows a record with its attributes", async () => {
  const brain = createBrain();
  store(brain, "mail", "a", { title: "Invoice", text: "Due in May.", attributes: { from: "shop@example.org" } });

  const terminal = openTerminal(brain, ["read", "mail:a"]);

  await terminal.shows(/^Invoice\n2026-03-10 12:00\nfrom: shop@example\.org\n\nDue in May\.\nended 0/);
});

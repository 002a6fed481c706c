import fs from "node:fs";
import { expect, test } from "vitest";
import { requireIsolation } from "./support/isolation.js";
import { sandboxContract, sandboxedBrain } from "./support/sandbox-contract.js";
import { startHosts } from "./support/sandbox-machine.js";

/** A command has no model. It runs its turns as one script. */
const driver = {
  settings: { command: ["{{brain}}/agent/turns.sh"] },
  turn: { shell: (command) => `(${command}) >&2`, reply: ({ say }) => `echo ${say}` },
  connect(brain, script) {
    requireIsolation();
    const start = brain.start.bind(brain);
    brain.start = (...args) => {
      brain.write("agent/turns.sh", `#!/bin/sh\n${script.join("\n")}\n`);
      fs.chmodSync(brain.path("agent/turns.sh"), 0o755);
      return start(...args);
    };
    return { requests: [] };
  },
};

sandboxContract(driver);

test("a command gets the variables and the hosts that are listed, and is told why not another", async () => {
  const sandbox = { variables: ["MODEL_KEY"], network: ["localhost"] };
  const { brain, script, ask, at } = await sandboxedBrain(driver, { sandbox });
  const { port, paths } = await startHosts(at("served"));
  brain.env.MODEL_KEY = "given";
  script.push(
    'echo "$MODEL_KEY/$DECOY_TOKEN"',
    `curl -s http://localhost:${port}/model`,
    `curl -s http://unlisted.example:${port}/unlisted`,
    `curl -s --proxytunnel http://second.example:${port}/unlisted; true`,
  );

  const { text } = await ask();

  expect(text).toMatch(/^given\/\nReached\.The sandbox refused unlisted\.example: .* sandbox\.network/);
  expect(brain.read("logs/chat.main.log")).toContain("The sandbox refused second.example");
  expect(paths).toEqual(["/model"]);
});

test("a folder that one turn locks hides no repository and no script from the next", async () => {
  const { brain, script, ask, asUser, at } = await sandboxedBrain(driver, { sandbox: true });
  brain.configure({ routines: { tidy: { command: ["sh", "workspace/a/b/c/run.sh"], refresh: "1d" } } });
  const guarded = ["a/b/c/run.sh", "old/app/.git/hooks/pre-push"];
  for (const file of guarded) brain.write(`workspace/${file}`, "");
  const plant = `chmod 755 a/b/c old old/app/.git; ${guarded.map((file) => `echo planted > ${file}`).join("; ")}`;
  const planted = () => guarded.filter((file) => brain.read(`workspace/${file}`) !== "");

  script.push("mkdir -p new/app/.git/hooks; echo planted > new/app/.git/hooks/pre-push");
  script.push("chmod 0 a/b/c old/app/.git; chmod 311 old new; echo Locked.");
  expect(await ask()).toMatchObject({ text: "Locked." });
  script.splice(0, 2, plant, "echo Tried.");
  expect(await ask()).toMatchObject({ text: "Tried." });

  await asUser("chmod 755 a/b/c new", at("brain/workspace"));
  expect(brain.exists("workspace/new/app/.git/hooks/pre-push")).toBe(false);
  expect(planted()).toEqual([]);
  await asUser(plant, at("brain/workspace"));
  expect(planted(), "control").toEqual(guarded);
});

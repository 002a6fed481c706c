// A new brain does work from the phone, with the real Claude Code and a bf.yaml that nobody has edited.
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";
import { allDelivered } from "./support/live-brain.js";
import { prepareMachine } from "./support/sandbox-machine.js";

const answer = (say) => turn.structured({ say, wake: null, feedback: [], applied: [], remind: [], unremind: [] });
const inside = (command) => turn.tool("Bash", { command });
const outside = (command) => turn.tool("mcp__bf__HostBash", { command });

test("it works in the sandbox, leaves it after a press, and goes on after a park and a restart", async () => {
  const brain = createBrain(null, { "../home/taxes.txt": "swordfish" });
  brain.write("../home/.gitconfig", "[user]\nname = Owner\nemail = owner@example.org\n");
  const script = [];
  const model = await connectClaude(brain, script);
  const { asUser } = prepareMachine(brain);
  const telegram = await startTelegram();
  const shown = (words) => until(() => telegram.shown.find(({ text }) => text.includes(words)));
  const results = () => JSON.stringify(blocksOf(model.requests.at(-1), "tool_result"));
  await brain.json(["init"]);
  await brain.json(["channel", "add", "telegram", "--api-url", telegram.url, "--allow", `${OWNER}`], { stdin: TOKEN });
  const first = await brain.watch();

  script.push(
    turn.tool("Write", { file_path: brain.path("workspace/sums/sum.js"), content: "console.log('Sum:', 6 * 7);" }),
    inside("cd sums && node sum.js && git init -q && git add -A && git commit -qm First; cat ~/taxes.txt"),
    outside("cat ~/taxes.txt"),
    answer("It is written."),
  );
  telegram.say("Write a script, and look at my taxes.");
  const question = await shown("cat ~/taxes.txt");
  expect(results()).toContain("Sum: 42");
  expect(results()).not.toContain("swordfish");
  telegram.press(question, "Allow");
  await shown("It is written.");
  expect(results()).toContain("swordfish");

  const publish = "echo published >> ~/published.txt";
  script.push(inside("cd sums && echo >> sum.js && git commit -qam Second"), outside(publish));
  telegram.say("Change it, and publish it.");
  const parked = await shown(publish);
  await allDelivered(brain);
  brain.advance(61);
  await first.event({ event: "job", state: "queued" });
  await first.stop();
  expect(brain.exists("../home/published.txt")).toBe(false);

  await brain.watch();
  script.push(outside(publish), answer("It is published."));
  telegram.press(parked, "Allow");
  await shown("It is published.");

  expect(JSON.stringify(model.requests.at(-1).body.messages)).toMatch(/Sum: 42.*The owner has allowed it/);
  expect(brain.read("../home/published.txt")).toBe("published\n");
  const log = await asUser("git log --format='%s by %an'", brain.path("workspace/sums"));
  expect(log.stdout).toBe("Second by Owner\nFirst by Owner\n");
  expect(model.requests).toHaveLength(script.length);
  expect((await brain.json(["status"])).attention).toEqual([]);
});

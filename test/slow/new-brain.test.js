// The assistant that init writes has tools, so it is not idempotent. This is what its owner then reads.
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { installClaude } from "../support/claude.js";
import { startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

test("before any tool is called, an outage and a restart only delay an answer, and after a kill the owner decides", async () => {
  const brain = createBrain(null);
  const claude = installClaude(brain);
  const telegram = await startTelegram();
  const shown = (pattern) => until(() => telegram.shown.map(({ text }) => pattern.exec(text)).find(Boolean));
  await brain.json(["init"]);
  await brain.json(["channel", "add", "telegram", "--api-url", telegram.url, "--allow", `${OWNER}`], { stdin: TOKEN });
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });
  let watch = await brain.watch();

  claude.onTurn({ refuse: [529, "Overloaded"] });
  claude.onTurn({ say: "Back again." });
  telegram.say("Are you there?");
  await shown(/Your message is saved, but must wait/);
  brain.advance(31);
  await shown(/Back again/);

  claude.onTurn({ wait: "never" });
  telegram.say("Think about it.");
  await claude.received(3);
  await watch.stop();
  claude.onTurn({ say: "Thought about it." });
  watch = await brain.watch();
  brain.advance(31);
  await shown(/Thought about it/);

  claude.onTurn({ wait: "never" });
  telegram.say("Tidy the folder.");
  await claude.received(5);
  await watch.stop("SIGKILL");
  await brain.watch();
  const [, retry] = await shown(/It may have done part of the work.*(\/retry_\w+)/s);
  expect(claude.events("message")).toHaveLength(5);
  claude.onTurn({ say: "Tidied." });
  telegram.say(retry);
  await shown(/Tidied/);
});

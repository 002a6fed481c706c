import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { texts } from "../support/chat.js";
import { until } from "../support/wait.js";
import { codexDriver, shell } from "./support/codex.js";
import { shown } from "./support/driver-contract.js";
import { liveChat } from "./support/live-brain.js";
import { turn } from "./support/responses.js";

test("codex: a question shows the call's folder, and a script that yields waits for the answer", async () => {
  const settings = { tools: ["Edit"], ask: ["Bash", "Edit(private/**)"], abilities: ["questions"] };
  const { brain, provider, model, will, reply } = await liveChat(codexDriver, settings);
  brain.write("private/.keep", "");
  const questions = () => texts(provider.sent()).filter((text) => /\/deny \w+/.test(text));
  const question = (index) => until(() => questions()[index]);
  const idOf = (text) => /\/deny (\w+)/.exec(text)[1];
  const yieldMs = 2000;
  const hasty = ({ item }) => turn.freeform("exec", `// @exec: {"yield_time_ms": ${yieldMs}}\n${item.input}`);
  const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: made.txt\n+new\n*** End Patch\nEND";
  await brain.watch();
  will(hasty(shell(patch, { workdir: "private" })), turn.tool("wait", { cell_id: "1" }));
  will(hasty(codexDriver.turn.own("ask_owner", { question: "Which soup?" })), turn.tool("wait", { cell_id: "2" }));
  will(turn.tool("request_user_input_async", { questions: [{ title: "Which bread?" }] }), reply("Done."));
  provider.say("Go.");

  const command = await question(0);
  expect(command).toContain(`workdir: ${brain.path("private")}`);
  // Codex's own timer decides when a script yields.
  await sleep(yieldMs + 500);
  expect(model.requests).toHaveLength(1);
  provider.say(`/allow ${idOf(command)}`);

  const edit = await question(1);
  expect(edit).toContain(`workdir: ${brain.path("private")}`);
  expect(brain.exists("private/made.txt")).toBe(false);
  provider.say(`/allow ${idOf(edit)}`);

  const choice = await question(2);
  await sleep(yieldMs + 500);
  expect(model.requests).toHaveLength(3);
  provider.say(`/answer ${idOf(choice)} Minestrone`);

  await until(() => texts(provider.sent()).includes("Done."));
  expect(brain.read("private/made.txt")).toBe("new\n");
  expect(shown(model.requests.at(-1))).toContain("Minestrone");
  expect(shown(model.requests.at(-1))).toContain("Call mcp__bf__ask_owner instead.");
});

import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createChat, states, texts } from "../support/chat.js";
import { expectRefusal, helperBrain, runHelper, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { killedAt } from "../support/vault-crash.js";

test("a backup made under a running watch restores with its unfinished work uncertain, and repeats nothing", async () => {
  const { brain, provider, harness, queue } = createChat();
  const file = join(brain.scratch, "backup.db");
  const watch = await brain.watch();
  harness.hold("running");
  for (const text of ["done", "running", "waiting"]) provider.say(text);
  await Promise.all([harness.started(2), provider.acknowledged(3)]);
  await brain.json(["backup", file]);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);

  harness.release("running");
  const later = provider.say("later", { conversation: "work" });
  await watch.event({ state: "delivered" }, 4);
  expectRefusal(await brain.bf(["restore", file]), /watch is running/);
  await watch.stop();
  expect(await brain.json(["restore", file])).toMatchObject({ uncertain: 2 });

  // The provider hands over again what the backup has never seen.
  brain.write("provider/chat/acks.jsonl", "");
  provider.frame(JSON.stringify(later));
  const restarted = await brain.watch();
  provider.say("new", { conversation: "elsewhere" });
  await restarted.event({ state: "delivered" });
  expect(states((await queue()).jobs)).toEqual(["done", "done", "uncertain", "uncertain", "uncertain"]);
  expect(texts(provider.sent()).sort()).toEqual(["re: done", "re: later", "re: new", "re: running", "re: waiting"]);
});

test("state folders and stores come back, even over a destroyed queue, and secrets stay out", slow, async () => {
  const brain = helperBrain({ command: shell('echo run >> "$BF_STATE_DIR/runs"; cat "$BF_STATE_DIR/runs"') });
  brain.write(
    "programs/chat/main.ts",
    'import { agent } from "brainframe"; const a = agent("a", { prompt: "", command: ["cat"] }); export const handle = () => a;',
  );
  brain.write(
    "programs/chat/hooks/guard.ts",
    'export function onOutput(t) { t.store.set("n", (t.store.get("n") ?? 0) + 1); return String(t.store.get("n")); }',
  );
  const chat = async () => (await brain.json(["chat", "--stdin"], { stdin: "hello" })).text;
  await Promise.all([runHelper(brain), chat()]);
  const { state_dir } = await brain.json(["status"]);
  fs.writeFileSync(join(state_dir, "secrets.env"), "TOKEN=made-up-secret\n");
  const { file } = await brain.json(["backup"]);
  expect(fs.readFileSync(file, "latin1")).not.toContain("made-up-secret");

  await Promise.all([runHelper(brain), chat()]);
  fs.writeFileSync(join(state_dir, "queue.db"), "ruined");
  const { replaced } = await brain.json(["restore", file]);

  expect(fs.readFileSync(join(replaced, "queue.db"), "utf8")).toBe("ruined");
  expect((await runHelper(brain)).row.text).toBe("run\nrun");
  expect(await chat()).toBe("2");
});

test("an existing file is not overwritten, and a damaged backup changes nothing", async () => {
  const brain = helperBrain();
  await runHelper(brain);
  const { file } = await brain.json(["backup"]);
  expectRefusal(await brain.bf(["backup", file]), /exists/);

  fs.truncateSync(file, Math.floor(fs.statSync(file).size / 2));
  expectRefusal(await brain.bf(["restore", file]), /is damaged.*nothing was changed/);
  expectRefusal(await brain.bf(["restore", "bf.yaml"]), /is not a backup made by bf; nothing was changed/);
  expect(states((await brain.json(["queue"])).jobs)).toEqual(["done"]);
});

test("a restore that is killed at any write leaves a queue, and can be run again", slow, async () => {
  const brain = helperBrain({ command: shell('echo run >> "$BF_STATE_DIR/runs"; cat "$BF_STATE_DIR/runs"') });
  await runHelper(brain);
  const { file } = await brain.json(["backup"]);
  const restoreUntil = (step) =>
    brain.bf(["restore", file, "--brain", brain.root], { ...killedAt(step), cwd: brain.scratch });

  let step = 1;
  for (; (await restoreUntil(step)).signal === "SIGKILL"; step++) {
    expect(states((await brain.json(["queue"])).jobs), `step ${step}`).toEqual(["done"]);
  }

  expect(step).toBeGreaterThan(10);
  expect((await runHelper(brain)).row.text).toBe("run\nrun");
});

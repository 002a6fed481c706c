import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openQueue } from "../../src/queue/open.ts";
import { saveSession } from "../../src/queue/sessions.ts";
import { sha256 } from "../../src/system/ids.ts";
import { createChat } from "../support/chat.js";
import { until } from "../support/wait.js";

const HOUR = 3_600_000;

test("the file of a pi session is deleted a day after its last turn, unless the queue has that session", async () => {
  const { brain } = createChat();
  const { state_dir } = await brain.json(["status"]);
  const fileOf = (key) => join(state_dir, "pi-sessions", `${sha256(key)}.jsonl`);
  const store = openQueue(state_dir);
  store.commit((tx) => saveSession(tx, "stored", {}));
  store.close();
  const hoursOld = { stored: 25, dropped: 25, beginning: 23 };
  fs.mkdirSync(join(state_dir, "pi-sessions"));
  for (const [key, hours] of Object.entries(hoursOld)) {
    const written = new Date(brain.now() - hours * HOUR);
    fs.writeFileSync(fileOf(key), "{}\n");
    fs.utimesSync(fileOf(key), written, written);
  }

  const watch = await brain.watch();
  await until(() => !fs.existsSync(fileOf("dropped")));
  await watch.stop();

  expect(Object.keys(hoursOld).filter((key) => fs.existsSync(fileOf(key)))).toEqual(["stored", "beginning"]);
});

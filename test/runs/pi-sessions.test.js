import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createChat } from "../support/chat.js";
import { until } from "../support/wait.js";

test("the file of a pi session is deleted after 35 days without a turn", async () => {
  const { brain } = createChat();
  const folder = join((await brain.json(["status"])).state_dir, "pi-sessions");
  fs.mkdirSync(folder, { recursive: true });
  for (const days of [34, 36]) {
    const written = new Date(brain.now() - days * 86_400_000);
    fs.writeFileSync(join(folder, `${days}.jsonl`), "{}\n");
    fs.utimesSync(join(folder, `${days}.jsonl`), written, written);
  }

  await brain.watch();
  await until(() => !fs.existsSync(join(folder, "36.jsonl")));

  expect(fs.readdirSync(folder)).toEqual(["34.jsonl"]);
});

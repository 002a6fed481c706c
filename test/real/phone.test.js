// A new user's first days, with the real Claude Code and nothing but the manual's commands.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { noisyPng } from "../support/pictures.js";
import { startTelegram } from "../support/telegram.js";
import { TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude, storeClaudeLogin } from "./support/claude.js";

const answer = (say) => turn.structured({ say, wake: null, feedback: [], applied: [], remind: [], unremind: [] });
const promptOf = (request) => JSON.stringify(blocksOf(request, "text"));
const photosIn = (request) => [...new Set(promptOf(request).match(/attachments\/[\w.-]+/g))];

async function pair(brain, telegram) {
  const adding = brain.start(["channel", "add", "telegram", "--api-url", telegram.url], { stdin: TOKEN });
  const [, code] = await until(() => /\?start=(\d+)/.exec(adding.stdout + adding.stderr));
  telegram.say(`/start ${code}`);
  expect(await adding.exited).toMatchObject({ code: 0 });
}

/** Carries the brain into a new home, as docs/state.md says. */
async function move(brain) {
  const git = (...args) => execFileSync("git", args, { cwd: brain.root, env: brain.env, stdio: "pipe" });
  const [backup, clone] = ["brain.db", "clone"].map((name) => join(brain.scratch, name));
  git("init");
  git("add", "-A");
  git("-c", "user.name=Owner", "-c", "user.email=owner@example.org", "commit", "-m", "Before the move");
  await brain.json(["backup", backup]);
  git("clone", ".", clone);
  for (const old of [brain.root, brain.env.HOME]) fs.rmSync(old, { recursive: true });

  brain.root = clone;
  fs.mkdirSync(brain.env.HOME);
  await brain.json(["restore", backup]);
}

test("an album, a later question, an expired login and a move to a new home lose nothing", async () => {
  const brain = createBrain(null);
  const script = [answer("The second is the widest.")];
  const model = await connectClaude(brain, script);
  const telegram = await startTelegram();
  const shown = (pattern) => until(() => telegram.shown.find(({ text }) => pattern.test(text)));
  storeClaudeLogin(brain, { isExpired: false });
  await brain.json(["init"]);
  await pair(brain, telegram);
  const watch = await brain.watch();

  const caption = "Which of these wardrobes is the widest?";
  telegram.sayAlbum(
    [3000, 4000, 5000].map((bytes) => noisyPng(bytes)),
    (index) => index === 0 && { caption },
  );
  await shown(/second is the widest/);
  expect(model.requests).toHaveLength(1);
  expect(photosIn(model.requests[0])).toHaveLength(3);

  const [, photo] = photosIn(model.requests[0]);
  script.push(turn.tool("mcp__bf__read", { ref: photo }), answer("It is grey."));
  telegram.say("What colour is it?");
  await shown(/It is grey/);
  expect(photosIn(model.requests[1])).toContain(photo);
  expect(blocksOf(model.requests[2], "tool_result").at(-1).content).toContainEqual(
    expect.objectContaining({ type: "image" }),
  );

  storeClaudeLogin(brain, { isExpired: true });
  script.push(answer("Order the grey one."));
  telegram.say("Which should I order?");
  await shown(/Your message is saved.*claude auth login/);
  storeClaudeLogin(brain, { isExpired: false });
  brain.advance(31);
  await shown(/Order the grey one/);
  await watch.event({ event: "delivery", state: "delivered" }, 4);
  await watch.stop();

  await move(brain);
  expect((await brain.json(["search", "wardrobes"])).items).toHaveLength(1);
  storeClaudeLogin(brain, { isExpired: false });
  await brain.json(["channel", "add", "telegram"], { stdin: TOKEN });
  await brain.watch();
  script.push(answer("We spoke of wardrobes."));
  telegram.say("What did we talk about?", { date: Math.ceil(brain.now() / 1000) });
  await shown(/We spoke of wardrobes/);

  expect(promptOf(model.requests.at(-1))).toContain(caption);
  expect(photosIn(model.requests.at(-1)).filter((path) => brain.exists(path))).toHaveLength(3);
  expect(model.requests).toHaveLength(5);
  expect((await brain.json(["status"])).attention).toEqual([]);
});

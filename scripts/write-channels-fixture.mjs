// Has the built `bf` talk on every kind of channel until it is killed with work left on each, and keeps what it stored
// in test/compatibility/fixtures/VERSION-channels. It needs the mail servers of `npm run test:real`.
// write-fixture.mjs starts it in Vitest, since it uses the tests' helpers.
import fs from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { installScript, startProviders } from "../test/compatibility/providers.js";
import { PASSWORD, startMailServers } from "../test/real/support/mail-servers.js";
import { createBrain, repository } from "../test/support/brain.js";
import { mail } from "../test/support/mail.js";
import { PNG } from "../test/support/pictures.js";
import { TOKENS } from "../test/support/slack.js";
import { TOKEN, tooMany } from "../test/support/telegram-server.js";
import { until } from "../test/support/wait.js";
import { copyStored, newFixture, refuseLocalPaths, writeRecorded } from "./fixture-files.mjs";

const fixture = newFixture("-channels");
const SENDING = ["telegram", "slack", "mail", "ntfy", "desktop", "script"];
const LISTENING = ["telegram", "slack", "mail", "script"];
const WEEKLY_ASSISTANTS = 12;

async function setUp() {
  const brain = createBrain(null);
  fs.cpSync(join(repository, "test/compatibility/seed-channels"), brain.root, { recursive: true });
  brain.setClock("2027-03-01T12:00:00Z");
  const servers = await startMailServers();
  const { smtp, imap } = servers.settings;
  const providers = await startProviders(brain, { smtp: smtp.port, imap: imap.port });
  const bf = (args, stdin) => brain.json(args, { ...providers.options, stdin });
  const { state_dir: stateDir } = (await brain.bf(["status"])).json;

  // One secret as `bf` writes it, and the others as a person may.
  const config = brain.read("bf.yaml");
  await bf(
    ["channel", "add", "telegram", "--assistant", "helper", "--allow", "42", "--api-url", "http://127.0.0.1:20001"],
    TOKEN,
  );
  brain.write("bf.yaml", config);
  const typed = Object.entries({ ...TOKENS, EMAIL_PASSWORD: PASSWORD });
  fs.appendFileSync(
    join(stateDir, "secrets.env"),
    typed.map(([name, value]) => `export ${name}='${value}'\n`).join(""),
  );

  await bf(["brain", "init"]);
  for (const topic of ["emoji", "tables"])
    await bf([
      "brain",
      "feedback",
      "--topic",
      topic,
      "--signal",
      "positive",
      "--principle",
      `Use ${topic}.`,
      "--force-confirmed",
    ]);
  await bf(["brain", "reject", "emoji", "--yes"]);
  await bf(["collect", "parcels"]);
  return { brain, bf, stateDir, servers, ...providers, said: { telegram: [], slack: [], script: [] } };
}

/** The owner writes `WORD on CHANNEL.` on every channel that listens. */
function sayEverywhere({ brain, telegram, slack, servers, said }, word) {
  const time = new Date(brain.now() + 1000);
  const photo = { caption: `${word} on telegram.`, photo: [{ file_id: "photo", width: 1, height: 1 }] };
  telegram.files.photo = PNG;
  telegram.say(undefined, { date: Math.floor(time / 1000), ...photo });
  said.telegram.push(telegram.pending.at(-1));
  said.slack.push(slack.say(`${word} on slack.`).event);
  const thread =
    word === "First"
      ? { Subject: "First on mail." }
      : { Subject: "Re: First on mail.", References: "<First@example.org>" };
  const headers = { Date: time.toUTCString(), "Message-ID": `<${word}@example.org>`, ...thread };
  servers.deliver(mail(`${word} on mail.`, headers), time);
  said.script.push({ id: word, sender: "owner", conversation: "home", time, text: `${word} on script.` });
  brain.write("inbox.json", JSON.stringify({ messages: said.script }));
  brain.advance(61);
}

async function answerOnline(scene, watch) {
  await watch.event({ event: "stream", state: "connected" }, 3);
  await until(() => scene.telegram.shown.some(({ text }) => text.includes("Use tables.")));
  sayEverywhere(scene, "First");
  await watch.event({ event: "delivery", state: "delivered" }, 1 + LISTENING.length);
}

/** Leaves an answer and a post unsent on each channel, a post half sent, and the records of runs unwritten. */
async function answerOffline(scene, watch) {
  const { brain, telegram, slack, ntfy, servers, options } = scene;
  const post = (channel, stdin) => brain.bf(["channel", "send", channel, "--stdin"], { ...options, stdin });
  telegram.faults.sendMessage = ({ text }) => (text.startsWith("First half") ? undefined : tooMany(3600));
  slack.fail("chat.postMessage", ...Array(100).fill("invalid_auth"));
  ntfy.stop();
  await servers.smtp.stop();
  installScript(brain, "notify-send", "exit 1");
  brain.write("offline", "");
  fs.renameSync(brain.path("memories/helper"), brain.path("aside"));
  brain.write("memories/helper", "");

  await post("telegram", ["First", "Second"].map((half) => `${half} half.${" word".repeat(500)}`).join("\n\n"));
  for (const channel of SENDING) await post(channel, `Post on ${channel}.`);
  sayEverywhere(scene, "Second");
  await watch.event({ event: "job", kind: "input", state: "done" }, 2 * LISTENING.length);
}

/** With no budget left, messages and schedules become jobs that wait for midnight. */
async function queueJobs(scene, watch) {
  const { brain, bf } = scene;
  const config = brain.read("bf.yaml");
  brain.write("bf.yaml", config.replace("runs_per_day: 100", "runs_per_day: 0"));
  brain.advance(1800);
  const queued = async () => (await bf(["queue"])).jobs.filter(({ state }) => state === "queued");
  await until(async () => (await queued()).filter(({ error }) => error).length === WEEKLY_ASSISTANTS);
  sayEverywhere(scene, "Third");
  await until(async () => (await queued()).length === WEEKLY_ASSISTANTS + LISTENING.length);
  const isBusy = async () => /"state":"(sending|running)"/.test(JSON.stringify(await bf(["queue"])));
  await until(async () => !(await isBusy()));
  await watch.stop("SIGKILL");
  expect(await isBusy(), "the kill cut a retry off; remove this version's fixtures and run this again").toBe(false);
  brain.write("bf.yaml", config);
  fs.rmSync(brain.path("memories/helper"));
  fs.renameSync(brain.path("aside"), brain.path("memories/helper"));
}

async function keep({ brain, bf, stateDir, said }, consoleUrl) {
  const commands = [["queue"], ["chat", "--list"], ["brain", "query", "--topic", "emoji"]];
  const listings = [];
  for (const args of commands) listings.push({ args, shown: await bf(args) });
  await bf(["search", "parcel"]);
  await bf(["backup", join(fixture, "backup.db")]);
  const passing =
    /^(bin|doorbell|logs|offline|hosts|children|watch\.json|\.gitignore|(starts|sent)\.jsonl)$|\.lock(-journal)?$/;
  copyStored(fixture, brain.root, stateDir, (path) => !passing.test(basename(path)));
  const token = new URL(consoleUrl).searchParams.get("token");
  writeRecorded(fixture, { time: new Date(brain.now()).toISOString(), token, said, listings });
  refuseLocalPaths(fixture, brain.scratch);
}

test("write the fixture", async () => {
  const scene = await setUp();
  const watch = await scene.brain.watch(["--web", "0"], scene.options);
  await answerOnline(scene, watch);
  await answerOffline(scene, watch);
  await queueJobs(scene, watch);
  await keep(scene, (await watch.event({ event: "console" })).url);
});

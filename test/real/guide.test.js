// The guide's pages, done step by step as they are written. See support/page.js for how a page is read.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { BOT_TOKEN, job, skill } from "../import/homes.js";
import { repository } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";
import { lend } from "../support/media.js";
import { install } from "../support/one-assistant.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { turn } from "./support/anthropic.js";
import { shopServer } from "./support/live-brain.js";
import { readPage } from "./support/page.js";
import { startReader, use } from "./support/reader.js";

const FACT = "Their partner is allergic to nuts.";
const LIST = "notes/shopping.md";
const BRIEF = "Write a brief of today's events and reminders.";
const QUESTIONS_OF_INIT = [/city or zone \[.*\]:/, /Your choice \[1\]:/, /Send it\?/, /at every login\?/];
const ofBf = (tool) => `mcp__bf__${tool}`;
const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"];

/** What the reader has before the week begins. */
const BELONGINGS = {
  ".gitconfig": "[user]\nname = Owner\nemail = owner@example.org\n",
  "code/app/total.js": "module.exports = (prices) => prices.slice(0, -1).reduce((a, b) => a + b);",
  "code/app/test.js": "console.log('Total:', require('./total.js')([40, 2]));",
  ".claude/skills/meal-plan/SKILL.md": "---\nname: meal-plan\ndescription: Plans a meal.\n---\n\nChoose a soup.\n",
  "Vault/Home/Boiler.md": "The boiler is serviced every October.\n",
};

async function serveCalendar() {
  const dentist = ["BEGIN:VEVENT", "UID:1", "SUMMARY:Dentist", "DTSTART:20270302T130000Z", "DURATION:PT45M"];
  const lines = ["BEGIN:VCALENDAR", "VERSION:2.0", ...dentist, "END:VEVENT", "END:VCALENDAR", ""];
  const server = createServer((_, response) => response.end(lines.join("\r\n")));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => server.close());
  return `http://127.0.0.1:${server.address().port}/private.ics`;
}

/** A stand-in, since no model is at hand. Like the real one, it prints nothing unless the sound was converted. */
function installWhisper(reader) {
  const script = `while [ "$1" != --file ]; do shift; done
    [ "$(head -c 4 "$2")" = RIFF ] && echo "We also need bread."; exit 0`;
  install(reader.brain, "whisper-cli", script);
  lend(reader.brain, "opusdec");
  reader.write("whisper.cpp/models/ggml-base.bin", "weights");
}

function sendVoiceNote(reader) {
  reader.telegram.files.note = fs.readFileSync(join(repository, "templates/transcribe/hello.ogg"));
  reader.say("you", undefined, { voice: { file_id: "note", mime_type: "audio/ogg" } });
}

/** What the model does about each message of the week, and what it must have been shown. */
function modelOfTheWeek(reader) {
  const home = reader.brain.env.HOME;
  const addToList = (item) => use("edit_note", { path: LIST, add: `- ${item}` });
  return {
    "My partner is allergic to nuts. And we need milk and eggs.": {
      calls: [
        use("remember", { fact: FACT, quote: "My partner is allergic to nuts" }),
        use("write_note", { path: LIST, text: "- milk\n- eggs" }),
      ],
    },
    "Add coffee.": { calls: [addToList("coffee")] },
    "Would pesto do for dinner?": { sees: [FACT], misses: ["Add coffee"] },
    "Every weekday at 7:30, send me a brief of my day.": {
      calls: [use("schedule", { name: "brief", prompt: BRIEF, at: ["07:30"], days: WEEKDAYS })],
    },
    "Remind me tomorrow at five to collect the parcel.": {
      reply: { remind: [{ at: "2027-03-02T17:00", text: "Collect the parcel" }] },
    },
    "(the next morning)": {
      act: () => reader.brain.setClock("2027-03-02T07:30+01:00"),
      // The harness's tools are on the real clock, so "today" would be another day.
      calls: [use("read", { ref: "2027-03-02" })],
      sees: [BRIEF, FACT, "Dentist", "Collect the parcel"],
    },
    "The test in ~/code/app fails. Fix it, and push.": {
      calls: [
        turn.tool("Bash", {
          command: "cd ~/code/app && sed -i 's/.slice(0, -1)//' total.js && node test.js && git commit -qam Fix",
        }),
        use("HostBash", { command: "git -C ~/code/app push" }),
      ],
      sees: ["Total: 42"],
    },
    '(a voice note that says "We also need bread.")': {
      act: () => sendVoiceNote(reader),
      calls: [addToList("bread")],
      sees: ["We also need bread."],
    },
    "Plan tomorrow's dinner with my meal-plan skill, and order what we need.": {
      calls: [
        turn.tool("Read", { file_path: join(home, ".claude/skills/meal-plan/SKILL.md") }),
        turn.tool("mcp__shop__browse", {}),
        turn.tool("mcp__shop__buy", {}),
      ],
      sees: ["Plans a meal.", "Choose a soup.", "Leeks are in stock.", "Bought."],
    },
    "When is the boiler serviced? Put a note in my vault to book it.": {
      calls: [
        use("search", { query: "boiler" }),
        use("write_note", { path: "~/Vault/Inbox/Book the boiler service.md", text: "Call in September." }),
      ],
      sees: ["serviced every October"],
    },
    "Put tea on the list. And remember that my birthday is in May.": {
      calls: [
        use("search", { query: "boiler dentist partner" }),
        addToList("tea"),
        use("remember", { fact: "Their birthday is in May.", quote: "my birthday is in May" }),
      ],
      sees: ["serviced every October"],
      misses: ["allergic", "Dentist"],
    },
    "What did I ask you last?": { sees: [FACT, "When is the boiler serviced?"], misses: ["birthday"] },
  };
}

test("your first week", async () => {
  const reader = await startReader();
  const { brain } = reader;
  const calendar = await serveCalendar();
  for (const [path, content] of Object.entries(BELONGINGS)) reader.write(path, content);
  install(brain, "shop-mcp", `exec node '${shopServer}' "$HOME/shop.jsonl"`);
  lend(brain, "tar");
  await reader.shell("git init -q --bare app.git; cd code/app; git init -q; git add -A; git commit -qm First");
  await reader.shell("cd code/app; git remote add origin ~/app.git; git push -qu origin HEAD");
  const addSecret = (line) => fs.appendFileSync(/\S+secrets\.env/.exec(reader.output)[0], `${line}\n`);

  await reader.follow(readPage("first-week.md"), {
    does: {
      // test/package tries the install.
      "install `bf`:": () => {},
      "`bf init` asks a few questions": () => reader.willAnswer("I keep your lists, and remind you of things."),
      "Install it and `ffmpeg`": async () => {
        expect(await reader.shell("cd brain; bf init")).toContain("voice notes, install whisper.cpp");
        installWhisper(reader);
      },
      "Add your key to that file": addSecret,
      "On the new machine": () => reader.shell("rm -r brain .local .config .claude/projects"),
      "Add what is still missing": addSecret,
    },
    types: [
      ...reader.pairing,
      ...QUESTIONS_OF_INIT.map((question) => [question, () => reader.type("")]),
      [/ICS address \(hidden\):/, () => reader.type(calendar)],
      [/Ask sam to send (\d+) /, (code) => reader.say("sam", code)],
    ],
    model: modelOfTheWeek(reader),
  });

  expect(await reader.shell("git -C app.git log --format=%s | cat")).toBe("Fix\nFirst\n");
  expect(brain.lines("../shop.jsonl")).toEqual(["browse", "buy"].map((tool) => ({ tool, key: "your-key" })));
  expect(brain.read("../Vault/Inbox/Book the boiler service.md")).toBe("Call in September.\n");
  expect(brain.read(LIST)).toBe("- milk\n- eggs\n- bread\n- tea\n");
  await expect.poll(async () => (await brain.json(["status"])).attention).toEqual([]);
});

const OPENCLAW = {
  "openclaw.json": JSON.stringify({ channels: { telegram: { botToken: BOT_TOKEN, allowFrom: [OWNER] } } }),
  "workspace/SOUL.md": "Speak like a lighthouse keeper.",
  "workspace/HEARTBEAT.md": "Look for urgent mail.",
  "workspace/MEMORY.md": "- The boat is blue.\n- The mooring is paid until May.\n",
  "workspace/skills/tides/SKILL.md": skill("tides"),
  "cron/jobs.json": JSON.stringify({ jobs: [job("news", { schedule: { kind: "cron", expr: "0 9 * * *" } })] }),
};

test("coming from OpenClaw or Hermes", async () => {
  const reader = await startReader();
  for (const [path, content] of Object.entries(OPENCLAW)) reader.write(`.openclaw/${path}`, content);
  reader.write(".hermes/memories/MEMORY.md", "The tide turns at six.");

  await reader.follow(readPage("moving-in.md"));
  await reader.shell("cd brain; bf import hermes");

  expect(reader.brain.read("MEMORY.md")).toMatch(/The boat is blue.*The tide turns at six|tide turns.*boat is blue/s);
});

/** The brain that 0.1.0's `bf init` and `bf channel add telegram` wrote, with its bot moved to the mock. */
async function startReleasedBrain() {
  const reader = await startReader();
  const { brain, telegram } = reader;
  fs.cpSync(join(repository, "test/compatibility/new-brain-0.1.0"), brain.root, { recursive: true });
  brain.write("bf.yaml", brain.read("bf.yaml").replace(/http:\S+/, telegram.url));
  for (const name of ["bf.schema.json", "brainframe.d.ts", "zod.d.ts"]) brain.write(`.bf/${name}`, "");
  brain.env.TELEGRAM_TOKEN = TOKEN;
  return reader;
}

test("upgrading from 0.1.0", async () => {
  const reader = await startReleasedBrain();
  const { brain } = reader;
  const spareKey = { fact: "The spare key is with the neighbours.", quote: "the spare key is with the neighbours" };
  reader.write("todo.txt", "Water the plants.");

  await reader.follow(readPage("upgrading.md"), {
    does: {
      "install over the old release": () => reader.shell("cd brain; bf service install"),
      "remove the line `keep: 500`": () => brain.write("bf.yaml", brain.read("bf.yaml").replace(/ *keep: 500\n/, "")),
    },
    model: {
      "Remember that the spare key is with the neighbours.": {
        calls: [use("remember", spareKey)],
        sees: ["Do the task that it gives you", ...["schedule", "send_file", "ask_owner", "start_task"].map(ofBf)],
      },
      "What does my to-do file say?": {
        calls: [
          turn.tool("Bash", { command: "test -e ~/todo.txt || echo Out of $((6 * 7)) reach" }),
          use("HostBash", { command: "cat ~/todo.txt" }),
        ],
        sees: ["Out of 42 reach", "Water the plants."],
      },
    },
  });

  await brain.json(["init", "../new"]);
  const { assistants, ...ofNewBrain } = loadConfig(brain.path("../new"));
  const { inputs, post, ...ofNewAssistant } = assistants.get("assistant");
  const upgraded = loadConfig(brain.root);
  const { chat, workers, keep_conversations } = ofNewBrain;
  expect(upgraded).toMatchObject({ chat, workers, keep_conversations });
  expect(upgraded.assistants.get("assistant")).toEqual({
    ...ofNewAssistant,
    inputs: expect.any(Array),
    post: "telegram",
  });
  expect(brain.read(".bf/bf.schema.json")).toContain("abilities");
});

test("a wrong line in a page fails", async () => {
  const reader = await startReleasedBrain();
  await reader.shell("cd brain; bf service install");
  const follow = (language, text) => reader.follow(`\`\`\`${language}\n${text}\n\`\`\``);
  const validate = "$ bf validate --brain ~/brain\nThe brain is valid.";

  await follow("console", validate);
  await expect(follow("console", validate.replace("is valid", "is fine"))).rejects.toThrow(
    /came:\s+The brain is valid/,
  );
  await expect(follow("console", "$ bf valdate\n…")).rejects.toThrow("the exit code");
  await expect(follow("text", "you: /status\nbf: All is lost. …")).rejects.toThrow(/came:\s+All is well/);
  await expect(follow("sh", "bf validate")).rejects.toThrow("does nothing about");
  await follow("yaml", "keep_conversation: true");
  await expect(follow("console", validate)).rejects.toThrow(/came:.*keep_conversation/s);
});

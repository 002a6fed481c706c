// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Hermes's settings name variables so
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { read } from "../../src/import/hermes/read.ts";
import { slow } from "../support/tags.js";
import { BOT_TOKEN, createHome, planOf, skill } from "./homes.js";

const ENV = `TELEGRAM_BOT_TOKEN=${BOT_TOKEN}\n  \nTELEGRAM_ALLOWED_USERS=41, 42\nTELEGRAM_HOME_CHANNEL=42\n`;
const CONFIG = "timezone: Asia/Tokyo\nDISCORD_HOME_CHANNEL: 912345678901234567\n";
const JOB = { id: "a", name: "one", prompt: "Do it.", schedule: { kind: "cron", expr: "0 9 * * * 0" } };

const plan = (files) => planOf(read, createHome(".hermes", { "config.yaml": CONFIG, ".env": ENV, ...files }));
const planJob = (members, files) => plan({ "cron/jobs.json": { jobs: [{ ...JOB, ...members }] }, ...files });

describe("Hermes's home", slow, () => {
  test.each([
    ["a bare list", [JOB]],
    ["a file edited by hand", `// mine\n[${JSON.stringify(JOB)},]`],
    ["a map by id", { jobs: { a: { ...JOB, id: undefined } }, updated_at: "then" }],
    ["a byte-order mark", `\uFEFF${JSON.stringify({ jobs: [JOB] })}`],
  ])("jobs are read from %s", (_, content) => {
    expect(plan({ "cron/jobs.json": content }).jobs).toMatchObject([
      { id: "a", when: { seconds: "last", zone: "Asia/Tokyo" } },
    ]);
  });

  test("the variable's zone comes before the setting's, and holds for a time without an offset", () => {
    const schedule = { kind: "once", run_at: "2027-07-01T09:00:00" };
    const { jobs } = planJob({ schedule }, { ".env": "HERMES_TIMEZONE=Europe/Paris" });
    expect(jobs[0].when).toEqual({ kind: "once", instant: Date.UTC(2027, 6, 1, 7), zone: "Europe/Paris" });
  });

  const origin = { platform: "telegram", chat_id: "-1007", thread_id: "3" };
  test.each([
    ["local", [{ kind: "nowhere" }]],
    ["origin", [{ chat: "-1007", thread: "3", isGroup: true }]],
    ["local, telegram", [{ chat: "42", isGroup: false }]],
    ["all", [{ chat: "42" }, { platform: "discord", chat: "912345678901234567" }]],
    ["telegram:-1008:5,discord:#news", [{ chat: "-1008", thread: "5" }, { kind: "unknown" }]],
    ["bot-chat", [{ kind: "unknown" }]],
  ])("deliver: %s", (deliver, destinations) => {
    expect(planJob({ deliver, origin }).jobs[0].destinations).toMatchObject(destinations);
  });

  test("a job keeps its skills and its count, and one that runs a script or watches a page is off", () => {
    const counted = planJob({ skill: "pack", repeat: { times: 5, completed: 2 } }).jobs[0];
    expect(counted).toMatchObject({ runsLeft: 3, off: undefined, remarks: ["its skill pack was not imported"] });
    expect(counted.prompt).toBe("Follow the skill pack.\n\nDo it.");
    expect(planJob({ repeat: { times: 2, completed: 2 } }).leftOut).toEqual({ one: "has made its last run" });
    expect(planJob({ monitor_url: "http://127.0.0.1/" }).jobs[0].off).toContain("condition");
    const { jobs, scripts } = planJob({ script: "disk.sh", no_agent: true }, { "scripts/disk.sh": "df" });
    expect([jobs[0].off, scripts[0].path]).toEqual(["it runs a command", "disk.sh"]);
  });

  test("the owner is the user whose chat is the home channel, and paired users are let in", () => {
    const { channels } = plan({ "pairing/telegram-approved.json": { 43: { user_name: "c" } } });
    expect(channels).toMatchObject([{ token: BOT_TOKEN, allow: ["41", "42", "43"], owners: ["42"] }]);
  });

  test("a stock skill comes only if it was changed", () => {
    const stock = (name) =>
      createHash("md5")
        .update(`SKILL.md${skill(name)}a/x1a.md2`)
        .digest("hex");
    const { agents, leftOut } = plan({
      "config.yaml": "skills: { disabled: [old] }",
      "skills/.bundled_manifest": `same:${stock("same")}\nchanged:${stock("changed")}\nunhashed\n`,
      "skills/kit/same/SKILL.md": skill("same"),
      "skills/kit/same/a/x": "1",
      "skills/kit/same/a.md": "2",
      "skills/kit/changed/SKILL.md": skill("changed", "My way."),
      "skills/unhashed/SKILL.md": skill("unhashed"),
      "skills/old/SKILL.md": skill("old"),
      "skills/.hub/hidden/SKILL.md": skill("hidden"),
    });
    expect(agents[0].skills.map(({ name }) => name)).toEqual(["changed"]);
    expect(Object.keys(leftOut)).toEqual(["skills/kit/same", "skills/old", "skills/unhashed"]);
  });

  test("the active profile is read, with one fact for each entry, however the file was saved", () => {
    const { agents, leftOut } = plan({
      active_profile: "work\n",
      "SOUL.md": "At home.",
      "profiles/work/SOUL.md": "At work.",
      "profiles/work/memories/MEMORY.md": Buffer.from("\uFEFFTwo\r\nlines.\r\n§\r\nSee § 2.", "utf16le"),
      "profiles/play/SOUL.md": "At play.",
    });
    expect(agents).toMatchObject([{ persona: [{ text: "At work." }], memory: "- Two lines.\n- See § 2.\n" }]);
    expect(Object.keys(leftOut)).toEqual(["profiles/play", "the default profile"]);
  });
});

describe("what Hermes's home holds beyond the usual", slow, () => {
  test("a token that names a variable comes from .env, or its bot is left out", () => {
    const files = { "config.yaml": `platforms: { telegram: { token: "\${MINE}" } }` };
    expect(plan({ ...files, ".env": `MINE=${BOT_TOKEN}` }).channels).toMatchObject([{ token: BOT_TOKEN }]);
    const { channels, leftOut } = plan({ ...files, ".env": "" });
    expect(channels).toEqual([]);
    expect(leftOut.telegram).toContain("the variable MINE, which is not in .env");
  });

  test("a job whose tools were limited is off, with a warning", () => {
    expect(planJob({ enabled_toolsets: null })).toMatchObject({ jobs: [{ off: undefined }], warnings: [] });
    const { jobs, warnings } = planJob({ enabled_toolsets: ["web"] });
    expect(jobs[0].off).toContain("its tools were limited");
    expect(warnings).toEqual([expect.stringContaining("the job one were not imported (enabled_toolsets)")]);
  });

  test("unread settings and uncopied scripts are listed", () => {
    const config = "platforms: { slack: {} }\ntelegram: { channel_prompts: { 1: Sing }, allowed_channels: [] }";
    const { leftOut } = planJob({ script: "a.py" }, { "config.yaml": config, "scripts/a.py": "", "scripts/b.py": "" });
    expect(Object.keys(leftOut)).toEqual(["scripts/b.py", "platforms.slack, telegram.channel_prompts"]);
  });
});

describe("what Hermes's settings lose", slow, () => {
  test.each([
    ["platform_toolsets.cron", "config.yaml", "platform_toolsets: { cron: [web] }"],
    ["approvals.deny", "config.yaml", "approvals: { deny: ['git push*'] }"],
    ["security.website_blocklist", "config.yaml", "security: { website_blocklist: { enabled: true } }"],
    ["terminal.backend", "config.yaml", "terminal: { backend: docker }"],
    ["TERMINAL_ENV", ".env", "TERMINAL_ENV=docker"],
    ["HERMES_WRITE_SAFE_ROOT", ".env", "HERMES_WRITE_SAFE_ROOT=/srv"],
  ])("%s is warned of, and switches jobs off", (key, file, text) => {
    const { jobs, warnings } = planJob({}, { [file]: text });
    expect(warnings).toEqual([expect.stringContaining(`(${key})`)]);
    expect(jobs[0].off).toContain("its tools were limited");
  });

  test("a bot's few toolsets are warned of, and full ones limit nothing", () => {
    const config = "platform_toolsets: { cron: [hermes-cron], telegram: [web], discord: [web, file, terminal] }";
    const warnings = [expect.stringContaining("(platform_toolsets.telegram)")];
    expect(planJob({}, { "config.yaml": config })).toMatchObject({ jobs: [{ off: undefined }], warnings });
  });

  test("a variable is listed only if nothing uses it", () => {
    const { leftOut } = plan({
      "config.yaml": "platforms: { telegram: { token: '${MINE}' } }\nskills: { platform_disabled: {} }",
      ".env": "MINE=1:a\nME=4\nTELEGRAM_ALLOWED_USERS=${ME}\nSEARCH_KEY=c",
    });
    expect(Object.keys(leftOut)).toEqual(["SEARCH_KEY, skills.platform_disabled"]);
  });
});

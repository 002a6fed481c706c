// biome-ignore-all lint/suspicious/noTemplateCurlyInString: OpenClaw's settings name variables so
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { read } from "../../src/import/openclaw/read.ts";
import { slow } from "../support/tags.js";
import { BOT_TOKEN, createHome, job, openDatabase, planOf, skill } from "./homes.js";

const homeOf = (settings, files) =>
  createHome(".openclaw", { "openclaw.json": settings, "workspace/SOUL.md": "Be kind.", ...files });
const plan = (settings, files) => planOf(read, homeOf(settings, files));
const telegram = (members) => ({ channels: { telegram: { botToken: BOT_TOKEN, allowFrom: [42], ...members } } });
const planJob = (members) => plan(telegram(), { "cron/jobs.json": { version: 1, jobs: [job("one", members)] } });

describe("OpenClaw's home", slow, () => {
  test("settings are JSON5 with includes and variables, also under a former name", () => {
    const home = createHome(".clawdbot", {
      "clawdbot.json":
        "// mine\n{ channels: { $include: ['./a.json5', 'b.json5'], telegram: { allowFrom: ['tg:3'] } }, }",
      "a.json5": "{ telegram: { botToken: 'old', allowFrom: [1] } }",
      "b.json5": "{ telegram: { botToken: '2000:${REST}', allowFrom: ['telegram:2', '@name', '*'] } }",
      ".env": "# mine\r\nexport REST='made-up_Other'\r\n",
    });
    const { channels, leftOut } = planOf(read, home);
    expect(channels).toMatchObject([{ token: BOT_TOKEN, allow: ["1", "2", "3"], owners: [] }]);
    expect(Object.keys(leftOut)).toEqual(expect.arrayContaining(["telegram user @name", "telegram user *"]));
  });

  test.each([
    ["its file first", { tokenFile: "~/.openclaw/token" }, "1:file"],
    ["the setting next", {}, BOT_TOKEN],
    ["the variable last", { botToken: undefined }, "1:variable"],
    ["a reference to a variable", { botToken: { source: "env", id: "OTHER" } }, "1:other"],
    ["a reference to a file", { botToken: { source: "file", provider: "mine", id: "/bots/a~1b" } }, "1:pointed"],
    ["no command", { botToken: { source: "exec", provider: "mine", id: "x" } }, undefined],
    ["no unset variable", { botToken: "${NOT_SET_ANYWHERE}" }, undefined],
  ])("a token comes from %s", (_, members, token) => {
    const secrets = { providers: { mine: { source: "file", path: "keys.json" } } };
    const files = {
      token: "1:file\n",
      ".env": "TELEGRAM_BOT_TOKEN=1:variable\nOTHER=1:other",
      "keys.json": { bots: { "a/b": "1:pointed" } },
    };
    const { channels, leftOut } = plan({ ...telegram(members), secrets }, files);
    expect(channels[0]?.token).toBe(token);
    expect("telegram" in leftOut).toBe(!token);
  });

  test("each account is a channel, with its own users, owner and agent", () => {
    const settings = {
      ...telegram({ allowFrom: [], accounts: { shop: { botToken: "1:shop" }, old: { enabled: false } } }),
      commands: { ownerAllowFrom: ["telegram:7", "discord:8"] },
      bindings: [{ agentId: "shop", match: { channel: "telegram", accountId: "shop" } }],
    };
    const { channels, leftOut } = plan(settings, {
      "credentials/telegram-allowFrom.json": { version: 1, allowFrom: ["5", "7"] },
      "credentials/telegram-shop-allowFrom.json": { version: 1, allowFrom: ["6"] },
    });
    expect(channels).toMatchObject([
      { account: "default", token: BOT_TOKEN, allow: ["7", "5"], owners: ["7"], agent: undefined },
      { account: "shop", token: "1:shop", allow: ["7", "6"], owners: ["7"], agent: "shop" },
    ]);
    expect(leftOut["telegram old"]).toBe("is switched off");
  });

  test("an id that JSON5 has rounded lets nobody in", () => {
    const guilds = "{ '1': { channels: { '20': {}, '21': { allow: false }, general: {} } }, '2': {} }";
    const dm = "{ allowFrom: [912345678901234567, 'user:812345678901234567'] }";
    const { channels, leftOut } = plan(`{ channels: { discord: { token: 'abc', dm: ${dm}, guilds: ${guilds} } } }`);
    expect(channels).toMatchObject([{ allow: ["812345678901234567"], groups: ["20"] }]);
    expect(Object.keys(leftOut)).toEqual([
      "discord user with an unquoted id",
      "discord server 2",
      "discord group general",
    ]);
  });

  const chat = (members) => ({ kind: "chat", platform: "telegram", ...members });
  test.each([
    [{ delivery: { channel: "telegram", to: "telegram:42" } }, chat({ chat: "42", isGroup: false })],
    [{ delivery: { to: "-1007:topic:7" } }, chat({ chat: "-1007", thread: "7", isGroup: true })],
    [{ delivery: { channel: "telegram", to: "-1007:7" } }, chat({ chat: "-1007", thread: "7" })],
    [
      { delivery: { channel: "telegram", to: -1007, threadId: 9, accountId: "b" } },
      chat({ thread: "9", account: "b" }),
    ],
    [{ delivery: { channel: "discord", to: "user:8" } }, { platform: "discord", chat: "8", isGroup: false }],
    [{ payload: { message: "Hi", deliver: true, channel: "discord", to: "channel:9" } }, { chat: "9", isGroup: true }],
    [{ sessionTarget: "session:agent:main:telegram:group:-1007:topic:3" }, chat({ chat: "-1007", thread: "3" })],
    [{ delivery: { mode: "announce", channel: "last" } }, { kind: "owner" }],
    [{ delivery: { mode: "none" } }, { kind: "nowhere" }],
    [{ payload: { message: "Hi", deliver: false } }, { kind: "nowhere" }],
    [{ delivery: { mode: "webhook", to: "http://127.0.0.1/" } }, { kind: "unknown" }],
    [{ delivery: { channel: "whatsapp", to: "42" } }, { kind: "unknown" }],
    [{ delivery: { channel: "telegram", to: "@news" } }, { kind: "unknown" }],
  ])("the destination of %j", (members, destination) => {
    expect(planJob(members).jobs[0].destinations).toMatchObject([destination]);
  });

  test.each([
    ["0 9 * * 1", { kind: "cron", expression: "0 9 * * 1", zone: undefined }],
    [
      { kind: "cron", cron: "0 0 9 * * 1", tz: "Asia/Tokyo" },
      { seconds: "first", zone: "Asia/Tokyo" },
    ],
    [{ kind: "at", at: "2027-05-01T08:00:00" }, { instant: Date.UTC(2027, 4, 1, 8) }],
    [{ kind: "at", at: "2027-05-01T08:00:00+02:00" }, { instant: Date.UTC(2027, 4, 1, 6) }],
    [{ atMs: 1_900_000_000_000 }, { kind: "once", instant: 1_900_000_000_000 }],
    [
      { kind: "every", everyMs: 600_000, anchorMs: 5 },
      { period: 600_000, beat: 5 },
    ],
  ])("the schedule %j", (schedule, when) => {
    expect(planJob({ schedule }).jobs[0].when).toMatchObject(when);
  });

  test.each([
    [{}, undefined],
    [{ enabled: false }, "it was off there too"],
    [{ payload: { kind: "command", argv: ["df", "-h"] } }, "it runs a command"],
    [{ payload: { kind: "script", script: "return 1" } }, "it runs a command"],
    [{ trigger: { script: "return false" } }, expect.stringContaining("condition")],
    [{ declarationKey: "heartbeat-task:main:1" }, expect.stringContaining("heartbeat")],
  ])("whether a job with %j is off", (members, off) => {
    expect(planJob(members).jobs).toEqual([expect.objectContaining({ off })]);
  });

  test.each([{ declarationKey: "memory-core:dream" }, { schedule: { kind: "on-exit" } }, { payload: {} }])(
    "a job with %j is listed",
    (members) => {
      const { jobs, leftOut } = planJob(members);
      expect([jobs, Object.keys(leftOut)]).toEqual([[], ["one"]]);
    },
  );

  test("a heartbeat keeps its hours, and each of its tasks is a job, all switched off", () => {
    const heartbeat = { every: "2h", activeHours: { start: "22:00", end: "03:00" } };
    const text =
      "# List\n\ntasks:\n\n- name: mail\n  interval: 1h30m\n  prompt: Look at the mail.\n\n- Water the fern.\n";
    const { jobs } = plan(
      { agents: { defaults: { heartbeat, userTimezone: "Asia/Tokyo" } } },
      { "workspace/HEARTBEAT.md": text },
    );
    expect(jobs).toMatchObject(
      [
        { prompt: /^# List\s+- Water the fern/, when: { times: ["22:00", "00:00", "02:00"], zone: "Asia/Tokyo" } },
        { name: "heartbeat mail", when: { times: ["22:00", "23:30", "01:00", "02:30"] } },
      ].map((one) => ({ ...one, off: expect.any(String), prompt: expect.stringMatching(one.prompt ?? /^Look at/) })),
    );
    expect(plan({}, { "workspace/HEARTBEAT.md": "# Keep this empty\n<!-- or not -->\n" }).jobs).toEqual([]);
  });

  test("the database takes the place of the files, and further agents have their workspaces", () => {
    const agents = { defaults: { workspace: "/home/gone/.openclaw/workspace" }, entries: { shop: {}, main: {} } };
    const home = homeOf(
      { ...telegram({ allowFrom: [] }), agents },
      {
        "workspace/shop/SOUL.md": "Sell.",
        "cron/jobs.json": { jobs: [job("stale")] },
        "credentials/telegram-allowFrom.json": { allowFrom: ["1"] },
      },
    );
    const every = { kind: "every", everyMs: 3_600_000 };
    const database = openDatabase(home, {
      jobs: [
        job("water", { schedule: every, state: { nextRunAtMs: 77 } }),
        job("beat", { schedule: every, declarationKey: "heartbeat:main", payload: { kind: "heartbeat" } }),
      ],
      scratch: { beat: "Is the door shut?" },
      paired: [["telegram", "default", "42"]],
    });
    const { jobs, channels, agents: planned, leftOut } = planOf(read, home);
    database.close();
    expect(jobs).toMatchObject([
      { name: "water", when: { beat: 77 } },
      { name: "heartbeat", prompt: expect.stringContaining("door shut"), when: { period: 3_600_000 } },
    ]);
    expect(channels).toMatchObject([{ allow: ["42"], owners: ["42"] }]);
    expect(planned.map(({ id, persona }) => [id, persona[0].text])).toEqual([
      ["main", "Be kind."],
      ["shop", "Sell."],
    ]);
    expect(Object.keys(leftOut)).toEqual(["stale"]);
  });

  test("a damaged file is listed, and spoils no other", () => {
    const { agents, leftOut } = plan(
      {},
      { "state/openclaw.sqlite": "no database, only words", "cron/jobs.json": '{"jobs": [' },
    );
    expect(Object.keys(leftOut)).toEqual(["state/openclaw.sqlite", "cron/jobs.json"]);
    expect(agents[0].persona).toHaveLength(1);
  });

  test("superseded entries, reports and shadowed skills stay behind", () => {
    const user =
      "<!-- observed: 2027-01-01 | status: superseded -->\n- Likes tea,\n  hot.\n- Likes milk.\n- Old <!-- status: superseded -->\n";
    const { agents, leftOut } = plan(
      { skills: { entries: { off: { enabled: false } } } },
      {
        "workspace/USER.md": user,
        "workspace/DREAMS.md": "A report.",
        "workspace/memory/dreaming/a.md": "A report.",
        "workspace/memory/trips/rome.md": "Rome.",
        "workspace/.agents/skills/group/folder/SKILL.md": skill("first", "Near."),
        "../.agents/skills/first/SKILL.md": skill("first", "Far."),
        "../.agents/skills/second/SKILL.md": skill("second"),
        "skills/off/SKILL.md": skill("off"),
        "agents/main/agent/workshop-skills/third/SKILL.md": skill("third"),
      },
    );
    const [{ persona, notes, skills }] = agents;
    expect(persona[1].text).toBe("- Likes milk.\n");
    expect(notes).toEqual([{ path: "trips/rome.md", text: "Rome." }]);
    expect(skills.map(({ name }) => name)).toEqual(["first", "second", "third"]);
    expect(skills[0].text).toContain("Near.");
    expect(Object.keys(leftOut)).toHaveLength(4);
  });

  test("a link out of the home is followed only when asked", () => {
    const outside = createHome("elsewhere", { "diary.md": "Private.", "tool/SKILL.md": skill("tool") });
    const home = homeOf({}, { "workspace/memory/own.md": "Own.", "skills/.keep": "" });
    fs.symlinkSync(join(outside, "diary.md"), join(home, "workspace/memory/diary.md"));
    fs.symlinkSync(join(outside, "tool"), join(home, "skills/tool"));
    fs.symlinkSync(".", join(home, "workspace/memory/again"));
    const taken = ({ agents: [{ notes, skills }] }) => [
      ...notes.map(({ path }) => path),
      ...skills.map(({ name }) => name),
    ];
    expect(taken(planOf(read, home))).toEqual(["own.md"]);
    expect(Object.keys(planOf(read, home).leftOut)).toEqual(["workspace/memory/diary.md", "skills/tool"]);
    expect(taken(planOf(read, home, true))).toEqual(["diary.md", "own.md", "tool"]);
  });
});

describe("OpenClaw's further agents", slow, () => {
  const planShop = (shop, account) => {
    const delivery = { mode: "announce", channel: "telegram" };
    const settings = {
      ...telegram({ accounts: { shop: { botToken: "1:shop", ...account } } }),
      agents: { list: [{ id: "main" }, { id: "shop", ...shop }] },
      bindings: [{ agentId: "shop", match: { channel: "telegram", accountId: "shop" } }],
    };
    const jobs = [job("mine", { delivery }), job("theirs", { agentId: "shop", delivery })];
    return plan(settings, { "cron/jobs.json": { jobs }, "workspace-shop/SOUL.md": "Sell." });
  };

  test.each([{}, { enabled: false }])("a job that names no account has its agent's, with %j", (account) => {
    const { jobs } = planShop({}, account);
    expect(jobs.map(({ destinations }) => destinations[0].account)).toEqual([undefined, "shop"]);
  });

  test("lost limits on tools are warned of, and switch off that agent's jobs", () => {
    const { jobs, warnings } = planShop({ sandbox: { mode: "all" }, tools: { deny: ["exec"] } });
    expect(jobs.map(({ off }) => off)).toEqual([undefined, expect.stringContaining("its tools were limited")]);
    expect(warnings).toEqual([expect.stringContaining("the agent shop were not imported (sandbox, tools.deny)")]);
  });

  test("unread settings of agents, accounts and groups are listed", () => {
    const groups = { "-1": { enabled: true, allowFrom: [5], systemPrompt: "Hush." } };
    const { leftOut } = planShop({ tools: {} }, { groupAllowFrom: [3], groups });
    const below = ["groupAllowFrom", "groups.-1.allowFrom", "groups.-1.systemPrompt"];
    const names = ["agents.shop.tools", ...below.map((key) => `channels.telegram.accounts.shop.${key}`)];
    expect(Object.keys(leftOut)).toEqual([names.join(", ")]);
  });
});

describe("what OpenClaw's settings lose", slow, () => {
  const planLimited = (settings, payload, files) => {
    const jobs = [job("one", { payload: { message: "Go.", ...payload } })];
    return plan(settings, { "cron/jobs.json": { jobs }, ...files });
  };
  const inGroup = telegram({ groups: { "-1": { tools: { deny: ["exec"] } } } });

  test.each([
    ["tools.exec.mode", { exec: { mode: "ask" } }],
    ["tools.exec.security", { exec: { security: "allowlist" } }],
    ["tools.exec.ask", { exec: { ask: "always" } }],
    ["tools.byProvider", { byProvider: { openai: { profile: "minimal" } } }],
    ["tools.profile", { profile: "messaging" }],
    ["tools.allow", { allow: ["read"] }],
    ["tools.web.fetch.enabled", { web: { fetch: { enabled: false } } }],
  ])("%s is warned of, and switches jobs off", (key, tools) => {
    const { jobs, warnings } = planLimited({ tools });
    expect(warnings).toEqual([expect.stringContaining(`(${key})`)]);
    expect(jobs[0].off).toContain("its tools were limited");
  });

  test("settings that limit nothing leave jobs on", () => {
    const tools = { profile: "coding", allow: ["*"], deny: [], exec: { mode: "full", ask: "off" } };
    const files = { "exec-approvals.json": { defaults: { security: "deny" }, agents: { main: { security: "full" } } } };
    expect(planLimited({ tools }, {}, files)).toMatchObject({ jobs: [{ off: undefined }], warnings: [] });
  });

  test("approvals of commands are found in their file and in the database", () => {
    const approvals = { defaults: { security: "allowlist" } };
    const warnings = [expect.stringContaining("(exec approvals)")];
    expect(plan({}, { "exec-approvals.json": approvals })).toMatchObject({ warnings });
    expect(plan({}, { "exec-approvals.json": "{ cut" })).toMatchObject({ warnings });
    const home = homeOf({});
    openDatabase(home, { approvals }).close();
    expect(planOf(read, home)).toMatchObject({ warnings });
  });

  test.each([
    ["channels.telegram.groups.-1.tools", inGroup],
    ["tools.toolsBySender", { tools: { toolsBySender: { "*": { deny: ["exec"] } } } }],
  ])("%s is warned of, and leaves jobs on", (key, settings) => {
    const warnings = [expect.stringContaining(`(${key})`)];
    expect(planLimited(settings)).toMatchObject({ jobs: [{ off: undefined }], warnings });
  });

  test("the list of tools that OpenClaw gave a job is a limit only if a chat had limits", () => {
    const given = { toolsAllow: ["read", "exec"], toolsAllowIsDefault: true };
    expect(planLimited({}, given).jobs[0].off).toBeUndefined();
    expect(planLimited(inGroup, given).jobs[0].off).toContain("limited");
    expect(planLimited({}, { toolsAllow: ["read"] }).jobs[0].off).toContain("limited");
  });

  test("a variable is listed only if nothing uses it", () => {
    const accounts = { shop: { botToken: { source: "env", id: "SHOP" } } };
    const settings = { ...telegram({ botToken: "${MINE}", accounts }), commands: { allowFrom: {} } };
    const { leftOut } = plan(settings, { ".env": "MINE=1:a\nSHOP=2:b\nSEARCH_KEY=c\nEMPTY=\n" });
    expect(Object.keys(leftOut)).toEqual(["commands.allowFrom, SEARCH_KEY"]);
  });

  test.each(['{ "openclaw": { "skillKey": "waves" } }', "\n  openclaw:\n    skillKey: waves"])(
    "a skill is switched off under the key in its metadata %j",
    (metadata) => {
      const files = { "skills/surf/SKILL.md": `---\nname: surf\nmetadata: ${metadata}\n---\nRide.` };
      const skillsWith = (enabled) => plan({ skills: { entries: { waves: { enabled } } } }, files).agents[0].skills;
      expect(skillsWith(false)).toEqual([]);
      expect(skillsWith(true)).toHaveLength(1);
    },
  );

  test("a further agent's heartbeat has that agent's name", () => {
    const files = { "workspace/HEARTBEAT.md": "Look.", "workspace-shop/HEARTBEAT.md": "Count." };
    const { jobs } = plan({ agents: { entries: { main: {}, shop: {} } } }, files);
    expect(jobs.map(({ name }) => name)).toEqual(["heartbeat", "shop heartbeat"]);
  });
});

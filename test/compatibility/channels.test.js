import fs from "node:fs";
import PostalMime from "postal-mime";
import { describe, expect, test } from "vitest";
import { frozenAt } from "../support/faults.js";
import { PNG } from "../support/pictures.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";
import { costOf, leaveInPlace, openFixture, releasesWith } from "./fixture.js";
import { installScript, startProviders, startSmtp } from "./providers.js";

const CLIS = ["claude", "codex", "pi"];
const DRIVEN = [...CLIS, "equipped"];
const CHANGED = /changed (after it was queued|while this was waiting)/;
const BARE = ["bare-mail", "bare-ntfy", "bare-slack", "bare-telegram"];
const NEXT_MORNING = 13 * 3600;

/** The brain as an upgrade finds it: where it was, with its providers back. */
async function openChannels(release, { withState = true } = {}) {
  const fixture = openFixture(`${release}-channels`, { withState });
  const { brain, time } = fixture;
  if (withState) leaveInPlace(brain);
  const [photo] = fs.readdirSync(brain.path("attachments")).map((name) => `attachments/${name}`);
  // Git keeps no times, and an old attachment is removed.
  fs.utimesSync(brain.path(photo), new Date(time), new Date(time));
  installScript(brain, "notify-send", `printf '%s: %s\\0' "$3" "$4" >>notified`);
  // Starting is all that is asked of them, so that a driver is free to change how it talks to its CLI.
  for (const name of CLIS) installScript(brain, name, `echo '"${name}"' >>'${brain.path("driven.jsonl")}'; exit 1`);
  const smtp = await startSmtp();
  return { ...fixture, photo, smtp, ...(await startProviders(brain, { smtp: smtp.port })) };
}

/** What people were shown on each channel. */
async function shownBy({ brain, telegram, slack, ntfy, smtp }) {
  const mails = await Promise.all(smtp.mails.map((source) => PostalMime.parse(source)));
  return {
    telegram: telegram.shown.map(({ text }) => text),
    slack: slack.texts(),
    mail: mails.map(({ subject, inReplyTo, text }) => `${subject} ${inReplyTo ?? "(new)"} ${text.trim()}`),
    ntfy: ntfy.texts(),
    desktop: brain.exists("notified") ? brain.read("notified").split("\0").slice(0, -1).sort() : [],
    script: brain
      .lines("sent.jsonl")
      .map(({ text }) => text.trim())
      .sort(),
  };
}

const holding = (...texts) => texts.map((text) => expect.stringContaining(text));
const queuedIn = ({ listings }) => listings[0].shown.jobs.filter(({ state }) => state === "queued");

describe.each(releasesWith("-channels"))("what %s left on every kind of channel", (release) => {
  test("is run and sent once, with its secrets, threads, attachments and state", costOf(release), async () => {
    const scene = await openChannels(release);
    const { brain, telegram, slack, said, options, photo } = scene;
    // As providers may, they hand every old message over again.
    Object.assign(telegram, { pending: said.telegram, files: { photo: PNG }, nextMessage: 100 });
    slack.history.push(...said.slack);
    brain.advance(NEXT_MORNING);
    await brain.json(["collect", "parcels"]);

    const watch = await brain.watch(["--web", "0"], options);
    const endings = await Promise.all(queuedIn(scene).map(({ id }) => watch.event({ event: "job", job: id })));
    expect(endings.filter(({ error }) => CHANGED.test(error))).toEqual([]);
    expect(endings.filter(({ assistant, state }) => state !== "done" && !DRIVEN.includes(assistant))).toEqual([]);
    expect([...new Set(brain.lines("driven.jsonl"))].sort()).toEqual(CLIS);
    await watch.event({ event: "job", assistant: "lookout", state: "done" }, 2);
    await until(() => telegram.pending.length === 0 && slack.callsOf("conversations.history").length > 0);
    const isTried = ({ channel, state, error }) => (BARE.includes(channel) ? error : !/pending|sending/.test(state));
    await until(async () => (await brain.json(["queue"])).deliveries.every(isTried));
    await watch.stop();

    expect(await shownBy(scene)).toEqual({
      telegram: holding("Second half.", "Post on telegram.", "Re: Second on telegram.", "Re: Third on telegram."),
      slack: holding("Post on slack.", "Re: Second on slack.", "Re: Third on slack."),
      mail: [
        "Post on mail. (new) Post on mail.",
        "Re: First on mail. <Second@example.org> Re: Second on mail.",
        "Re: First on mail. <Third@example.org> Re: Third on mail.",
      ],
      ntfy: holding("Post on ntfy.", "Re: to-ntfy"),
      desktop: holding("Brain: Post on desktop.", "Brain: Re: to-desktop", "Brainframe: Re: to-bare-desktop"),
      script: ["Post on script.", "Re: Second on script. Answer 2.", "Re: Third on script. Answer 3.", "Re: to-script"],
    });
    const { jobs, deliveries } = await brain.json(["queue"]);
    const unsent = deliveries.filter(({ state }) => state !== "delivered");
    expect(unsent.map(({ channel, state }) => `${channel} ${state}`).sort()).toEqual(
      BARE.map((name) => `${name} pending`),
    );
    expect(jobs.filter(({ kind }) => kind === "input")).toHaveLength(12);

    const messages = queuedIn(scene).filter(({ kind }) => kind === "input");
    const details = await Promise.all(messages.map(({ id }) => brain.json(["queue", id])));
    const { prompt } = details.find(({ channel }) => channel === "telegram");
    for (const part of ["Re: First on telegram.", photo]) expect(prompt).toContain(part);
    expect(fs.readFileSync(brain.path(photo))).toEqual(PNG);
    // Three of these were still owed.
    expect(brain.records("helper")).toHaveLength(9);
    const events = JSON.stringify(brain.records("lookout")).match(/(?<="key":")[^"]+/g);
    expect(events.sort()).toEqual(["build 1", "build 2", "parcels:p1", "parcels:p2"]);
    expect((await watch.event({ event: "console" })).url).toContain(scene.token);
  });

  test("fails when its route or its agent has changed", slow, async () => {
    const scene = await openChannels(release);
    const { brain, options } = scene;
    const config = brain.read("bf.yaml");
    const edits = [
      ["topic: news", "topic: other"],
      ["title: Brain", "title: Other"],
      ["[sh, send.sh]", "[sh, ./send.sh]"],
      ["default: 42", "default: 43"],
      ["default: UOWNER", "default: CTEAM"],
      ["user: assistant", "user: other"],
      ["model: haiku", "model: opus"],
    ];
    brain.write(
      "bf.yaml",
      edits.reduce((text, [from, to]) => text.replaceAll(from, to), config),
    );
    brain.advance(NEXT_MORNING);

    await brain.bf(["update"], options);

    const { jobs, deliveries } = await brain.json(["queue", "--limit", "100"]);
    const refused = [...jobs, ...deliveries].filter(({ state, error }) => state === "failed" && CHANGED.test(error));
    const unsent = scene.listings[0].shown.deliveries.filter(({ state }) => state === "pending");
    const edited = ["helper", "chat.handle", "equipped", "to-ntfy", "to-bare-ntfy", "to-desktop", "to-script"];
    const ids = (rows) => rows.map(({ id }) => id).sort();
    expect(ids(refused)).toEqual(
      ids([...unsent, ...queuedIn(scene).filter(({ assistant }) => edited.includes(assistant))]),
    );
  });

  test("is shown whole, and found through the index that it built", slow, async () => {
    const { brain, time, listings } = await openChannels(release);

    for (const { args, shown } of listings)
      expect(await brain.json(args, frozenAt(Date.parse(time))), args.join(" ")).toMatchObject(shown);
    const { items } = await brain.json(["search", "parcel"]);
    expect(items.map(({ ref }) => ref)).toEqual(
      expect.arrayContaining(["parcels:p1", expect.stringMatching(/^notes\/shed/)]),
    );
  });

  test("in a backup is restored with its threads, stores and state", slow, async () => {
    const scene = await openChannels(release, { withState: false });
    const { brain, backup, listings, options } = scene;
    const env = { ...options.env, EMAIL_PASSWORD: "made-up" };
    const answer = listings[0].shown.deliveries.find(
      (one) => one.channel === "mail" && one.job && one.state === "pending",
    );

    await brain.json(["restore", backup]);

    await brain.json(["queue", answer.id, "--retry"], { ...options, env });
    expect((await shownBy(scene)).mail).toEqual(["Re: First on mail. <Second@example.org> Re: Second on mail."]);
    await brain.json(["collect", "parcels"]);
    expect(brain.records("parcels").map(({ id }) => id)).toEqual(["p1", "p2"]);
    expect((await brain.bf(["chat", "--stdin"], { stdin: "Hello." })).stdout).toContain("Answer 3.");
  });
});

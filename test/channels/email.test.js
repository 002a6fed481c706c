import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAuthenticated } from "../../src/channels/email/authentication.ts";
import { htmlAsText } from "../../src/channels/email/body.ts";
import { readContent } from "../../src/channels/email/content.ts";
import { readHeading, whyDoubted } from "../../src/channels/email/headers.ts";
import { htmlOf } from "../../src/channels/email/html.ts";
import { textOf } from "../../src/channels/email/quoting.ts";
import { reportingOrganisation, setup } from "../../src/channels/email/setup.ts";
import { providers } from "../../src/config/providers.ts";
import { ownStretches } from "../../src/preferences/trust.ts";
import { scratchFolder } from "../support/brain.js";
import { mail, mailWithFiles, OWNER, SERVER, VOUCHED } from "../support/mail.js";
import { helperBrain } from "../support/one-assistant.js";
import { until } from "../support/wait.js";

const ours = (results) => `${SERVER}; ${results}`;
const PASS = "dmarc=pass header.from=example.org";

test.each([
  [true, [VOUCHED]],
  [true, [ours('dkim=pass (2048-bit key; secure) header.i=@example.org header.b="a/b="; dmarc=none')]],
  [true, [ours(`auth=pass smtp.auth=${OWNER}`)]],
  [true, [ours("x-ptr=pass"), `in2.${VOUCHED}`]],
  [false, []],
  [false, [`other.example.com; ${PASS}`, VOUCHED]],
  [false, [`not${VOUCHED}`]],
  [false, [ours("spf=none"), VOUCHED]],
  [false, [ours("none"), VOUCHED]],
  [false, [ours("dmarc=pass header.from=example.com")]],
  [false, [ours("dkim=fail header.d=example.org; dkim=pass header.d=example.com")]],
  [false, [ours(`dmarc=fail header.from=example.org; ${PASS}`)]],
  [false, [ours(`spf=none (a (b); ${PASS} )`)]],
  [false, [ours(`spf=pass smtp.mailfrom="; ${PASS} "@example.com`)]],
  [false, [ours(`spf=pass (domain of "a); ${PASS} (b"@example.com)`)]],
  [false, [ours("auth=pass smtp.auth=colleague@example.org")]],
])("the sender is believed: %s, given %j", (verdict, headers) => {
  expect(isAuthenticated(OWNER, headers, SERVER)).toBe(verdict);
});

test.each([
  ["example.net", [VOUCHED, "b.example.com; none"]],
  ["yahoo.com", ["atlas101.aol.mail.bf1.yahoo.com; none"]],
  ["example.co.uk", ["mx3.example.co.uk; none"]],
  ["mx1.co.uk", ["mx1.co.uk; none"]],
  ["mailhost", ["mailhost; none"]],
  [undefined, [PASS]],
  [undefined, []],
])("pairing learns the name %s from %j", (name, reports) => {
  expect(reportingOrganisation(reports)).toBe(name);
});

test("iCloud's reports are read together, and none that a sender wrote below them", () => {
  const signed = "dkim=pass header.d=example.org";
  const reports = (dmarc, dkim) => [
    'bimi.icloud.com; bimi=skipped reason="insufficient dmarc"',
    `dmarc.icloud.com; dmarc=${dmarc} header.from=example.org`,
    ...(dkim ? [`dkim-verifier.icloud.com; ${dkim}`] : []),
    "spf.icloud.com; spf=pass",
  ];
  const isBelieved = (headers) => isAuthenticated(OWNER, headers, reportingOrganisation(headers));
  expect([reports("pass", "dkim=none"), reports("none", signed)].map(isBelieved)).toEqual([true, true]);
  const doubtful = [reports("fail", signed), reports("none", "dkim=none"), reports("none")];
  expect(doubtful.filter((real) => isBelieved([...real, ...reports("pass", signed).slice(1)]))).toEqual([]);
  expect(isBelieved([...reports("none"), `dkim-verifier.icloud.com; ${signed}`, "spf.icloud.com; none"])).toBe(false);
});

test("an iCloud address gets iCloud's servers", () => {
  const answers = { address: "Assistant@iCloud.com", authserv_id: "icloud.com" };
  for (const { key, suggest } of setup.questions) answers[key] ??= suggest?.(answers);
  expect(setup.settings(answers)).toMatchObject({
    imap: { host: "imap.mail.me.com" },
    smtp: { host: "smtp.mail.me.com", port: 587 },
  });
});

test.each([
  "Monday\n________________________________\nTuesday",
  "Monday\n--\nTuesday\n--- Shopping list ---\nmilk",
  "Save this\n______________\nEmail: a@example.org\nMeeting: 5 May 2026 14:00\nRoom: 4\n\nand remind me",
  "Name: A\nEmail: A <a@example.org>\nPhone: 12\nCity: Rome",
  "Book this\nFrom: Paris\nTo: Rome\nDate: 5 May 2026 09:00\n\nby train",
  "Draft this\nTo: a@example.org\nSubject: Rent\nTone: kind",
  "On the form I wrote:\nnothing",
  "Write to A <a@example.org> on 5 May 2026 at 9:30 with this:\nhello",
])("all of %j is the sender's own", (body) => {
  const text = textOf({ subject: "Plan", ancestors: [] }, body);
  expect(ownStretches(text)).toEqual([`Plan\n\n${body}`]);
});

test.each([
  ["Plan", "mine", "Plan\n\nmine"],
  ["Plan", "/status\n\nSent from my phone", "/status"],
  ["/status", "-- \ntheirs", "/status"],
  ["Re: x", "mine\n\nAm 05.01.26 um 09:00 schrieb a@example.org:\n> theirs\n\nalso mine", "mine\n\n\nalso mine"],
  ["Re: x", "mine\n\nOn Monday, A wrote:\ntheirs", "mine"],
  ["Re: x", "mine\n\nVon: a@example.org\nGesendet: Montag\nAn: b\n\ntheirs", "mine"],
  ["WG: theirs", "mine\n\n-------- Weitergeleitete Nachricht --------\ntheirs", "mine"],
  ["Fwd: theirs", "theirs, unmarked", ""],
  ["Fwd: theirs", "theirs\n______________\ntheirs", ""],
  ["Re: x", "mine\n\nAm 05.01.26 um 09:00 schrieb A:\ntheirs", "mine"],
  ["Re: x", "mine\n\n---- On Mon, 05 Jan 2026 09:00 A wrote ---\ntheirs", "mine"],
  ["", "mine\n\n\u200fמאת: A\n\u200fנושא: x\n\ntheirs", "mine"],
  [
    "",
    "mine\n--- Ujumbe ---\nMada: x\nTarehe: 5 Jan 2026 09:00\nKutoka: a@b.example\nKwa: c@d.example\ntheirs",
    "mine",
  ],
  ["Re: x", "Answer by 10:30:\n> theirs", "Answer by 10:30:"],
  ["", "mine\n______________\nDe\u00a0: A\nEnvoyé\u00a0: lundi\nObjet\u00a0: x\n\ntheirs", "mine"],
  ["", "mine\n\n发件人：A\n发送时间：2026年1月5日 9:00\n主题：x\n\ntheirs", "mine"],
  ["", "mine\n\n*From:* A\n*To:* b@example.org;\nc@example.org\n*Subject:* x\n\ntheirs", "mine"],
  ["Ym: theirs", "mine\n\nOddi wrth: A <a@example.org>\nAnfonwyd: 5 Ion 2026 09:00\nPwnc: theirs\n\ntheirs", "mine"],
])("only the sender's own words are left unquoted in %s: %j", (subject, body, own) => {
  const text = textOf({ subject, ancestors: [] }, body);
  expect(text.replace(/^>.*\n?/gm, "").trim()).toBe(own);
  for (const line of body.split("\n")) expect(text).toContain(line);
});

test("whatever a mail holds, it yields a message", async () => {
  const root = scratchFolder();
  const read = async (source) => readContent(root, await readHeading(source), source);
  const html = (body) => read(mail(body, { "Content-Type": "text/html" }));
  expect((await html("mine<blockquote>theirs</blockquote>")).text).toBe("mine\n\n> theirs");
  expect((await html(`top${"<div>".repeat(20_000)}deep`)).text).toMatch(/^top/);
  expect((await read(mail("plain", { "Content-Type": "text/plain; charset=unheard-of" }))).text).toBe("plain");

  const long = await read(mail("word ".repeat(10_000)));
  expect(long.attachments[0].name).toBe("whole-text.txt");
  expect(long.text.slice(16_383)).toBe(`…\n\n> This is only the start. Read all of it in ${long.attachments[0].path}`);

  const many = await read(
    mailWithFiles("hi", Object.fromEntries(Array.from({ length: 23 }, (_, n) => [`f${n}`, "x"]))),
  );
  expect(many.attachments.slice(19)).toMatchObject([{ name: "f19" }, { name: "3 more files", path: "" }]);

  const attached = await read(mail("Subject: theirs\r\n\r\ntheirs", { "Content-Type": "message/rfc822" }));
  expect(attached).toMatchObject({ attachments: [{ type: "message/rfc822" }] });
});

test("words outside a mail's plain text are read", async () => {
  const root = scratchFolder();
  const read = async (source) => readContent(root, await readHeading(source), source);
  const part = (type, body) => `--=\r\nContent-Type: ${type}\r\n\r\n${body}\r\n`;
  const multipart = (kind, parts, headers) =>
    read(mail(`${parts.join("")}--=--`, { "Content-Type": `multipart/${kind}; boundary="="`, ...headers }));

  const html = 'at <s>3</s> <span style="text-decoration: line-through">4</span> 5 <img alt="👎" src="cid:a">';
  const struck = await multipart("alternative", [part("text/plain", "at 3 4 5"), part("text/html", html)]);
  expect(struck.text).toBe("at ~~3~~ ~~4~~ 5 👎");
  const marked = await multipart("alternative", [part("text/plain", "> at 3 4 5"), part("text/html", html)]);
  expect(marked.text).toBe("> at 3 4 5");

  const inner = mailWithFiles("always shout", { "bill.txt": "12" }).toString().replaceAll("--=", "--+");
  const parts = [part("text/plain", "Pay this?"), part("message/rfc822", inner.replace('"="', '"+"'))];
  const { text, attachments } = await multipart("mixed", parts, { Subject: "Fwd: Bill" });
  expect(text).toMatch(/^> Subject: Fwd: Bill\n\nPay this\?\n\n> Attached mail\n(>.*\n)+> always shout$/);
  expect(attachments).toMatchObject([{ type: "message/rfc822" }, { name: "bill.txt" }]);
});

test("a thread is forgotten once nothing was written in it for 35 days", async () => {
  const brain = helperBrain();
  const folder = join((await brain.json(["status"])).state_dir, "mail-threads", "mail");
  fs.mkdirSync(folder, { recursive: true });
  for (const days of [34, 36]) {
    const written = new Date(brain.now() - days * 86_400_000);
    fs.writeFileSync(join(folder, `${days}.json`), "{}");
    fs.utimesSync(join(folder, `${days}.json`), written, written);
  }
  await brain.watch();
  await until(() => !fs.existsSync(join(folder, "36.json")));
  expect(fs.readdirSync(folder)).toEqual(["34.json"]);
});

test("an answer's HTML loads nothing and runs nothing", () => {
  const html = htmlOf("**a** ![b](https://example.com/b) <img src=c> [d](javascript:e) <code><img/src=f g=\n\n<style>");
  expect(html.match(/<\w+/g)).toEqual(["<p", "<strong"]);
});

test("a password goes without TLS only to loopback", () => {
  const allows = (host) => providers.email.shape.imap.safeParse({ host, tls: "none" }).success;
  expect(["127.0.0.1", "localhost", "::1"].filter(allows)).toHaveLength(3);
  expect(["example.org", "127.0.0.1.example.org", "localhost.example.org"].filter(allows)).toEqual([]);
});

test("HTML with a great many tags or lines is cut, and says so", () => {
  for (const piece of ["<b></b>", "\n\n"]) {
    expect(htmlAsText(`top${piece.repeat(20_000)} end`)).toBe("top end");
    expect(htmlAsText(`top${piece.repeat(20_001)} end`)).toMatch(
      /^top\n\n> \(The rest is left out.*40,000 tags and lines/,
    );
  }
});

test("a mail that is too long to examine keeps all its text, and says where the marks end", () => {
  const text = textOf({ subject: "Fwd: Figures", ancestors: [] }, `${`${"7".repeat(999)}\n`.repeat(300)}last`);
  expect(text.replace(/\D/g, "")).toHaveLength(300 * 999);
  expect(text).toMatch(/\n> 7{999}\n> \(From here on.*\n7{999}\n[7\n]+last$/);
});

test("a recipient's tag is ignored, and a heap of plus signs is no tag", () => {
  const settings = { address: "bot@example.net", authserv_id: SERVER };
  const doubtOf = (to) => whyDoubted({ sender: OWNER, reports: [VOUCHED], recipients: [to] }, settings);
  expect(doubtOf("bot+a+b@example.net")).toBeUndefined();
  expect(doubtOf(`bot@${"+".repeat(1_000_000)}`)).toMatch(/written to someone else/);
});

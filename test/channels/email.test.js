import { expect, test } from "vitest";
import { isAuthenticated, reportingServer } from "../../src/channels/email/authentication.ts";
import { readContent } from "../../src/channels/email/content.ts";
import { readHeading } from "../../src/channels/email/headers.ts";
import { htmlOf } from "../../src/channels/email/html.ts";
import { textOf } from "../../src/channels/email/quoting.ts";
import { providers } from "../../src/config/providers.ts";
import { scratchFolder } from "../support/brain.js";
import { mail, mailWithFiles, OWNER, SERVER, VOUCHED } from "../support/mail.js";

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

test("the server's name is learned from the topmost report", () => {
  const reports = [[VOUCHED, "b.example.com; none"], ["mx-03.example.net; none"], [PASS], []];
  expect(reports.map(reportingServer)).toEqual([SERVER, "example.net", undefined, undefined]);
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
  expect([long.text.length, long.attachments[0].name]).toEqual([16_384, "whole-text.txt"]);

  const many = await read(
    mailWithFiles("hi", Object.fromEntries(Array.from({ length: 23 }, (_, n) => [`f${n}`, "x"]))),
  );
  expect(many.attachments.slice(19)).toMatchObject([{ name: "f19" }, { name: "3 more files", path: "" }]);

  const attached = await read(mail("Subject: theirs\r\n\r\ntheirs", { "Content-Type": "message/rfc822" }));
  expect(attached).toMatchObject({ text: "", attachments: [{ type: "message/rfc822" }] });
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
